/** The result of an install cannot stand in for another. The message names what shows that. */
export class Unfit extends Error {}
