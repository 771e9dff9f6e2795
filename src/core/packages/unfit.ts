/** The result of an install cannot stand in for another. The message names what shows that. */
export class Unfit extends Error {}

/** The result is kept once another install agrees on this. */
export class Unconfirmed extends Error {}
