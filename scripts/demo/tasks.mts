/** A task of the demo, with the files that the scripted agent writes for it. */
export interface DemoTask {
  subject: string;
  description: string;
  /** The modules of the tasks that it waits for. */
  after: string[];
  /** It writes `src/<module>.js` and `test/<module>.test.js`. */
  module: string;
  source: string;
  /** What it writes first, so that the demo has a failing verify. */
  faulty?: string;
  /** The function that the module exports, a call of it, and what that must give. */
  check: [exported: string, args: string, result: string];
}

const shipping = `export function shipping(cents) {
  return cents >= 2500 ? 0 : 350;
}
`;
const twoBooks = '[{ title: "Moby-Dick", cents: 990, quantity: 2 }]';

export default [
  {
    subject: "Format prices",
    description: "Show cents as euros.",
    after: [],
    module: "price",
    source: `export function price(cents) {
  return "€" + (cents / 100).toFixed(2);
}
`,
    check: ["price", "990", '"€9.90"'],
  },
  {
    subject: "Work out shipping",
    description: "It costs €3.50, and is free from €25.",
    after: [],
    module: "shipping",
    source: shipping,
    faulty: shipping.replace(">=", ">"),
    check: ["shipping", "2500", "0"],
  },
  {
    subject: "Sum up an order",
    description: "Add shipping to the cart's total.",
    after: ["shipping"],
    module: "order",
    source: `import { total } from "./cart.js";
import { shipping } from "./shipping.js";

export function amountDue(items) {
  return total(items) + shipping(total(items));
}
`,
    check: ["amountDue", twoBooks, "2330"],
  },
  {
    subject: "Write a receipt",
    description: "List each book, and the total.",
    after: ["price", "order"],
    module: "receipt",
    source: `import { amountDue } from "./order.js";
import { price } from "./price.js";

export function receipt(items) {
  const lines = items.map((item) => item.quantity + " x " + item.title);
  return [...lines, "Total: " + price(amountDue(items))];
}
`,
    check: ["receipt", twoBooks, '["2 x Moby-Dick", "Total: €23.30"]'],
  },
  {
    subject: "Email a receipt",
    description: "Put the receipt in a message to the customer.",
    after: ["receipt"],
    module: "email",
    source: `import { receipt } from "./receipt.js";

export function email(to, items) {
  return { to, text: receipt(items).join("; ") };
}
`,
    check: [
      "email",
      `"a@example.invalid", ${twoBooks}`,
      '{\n    to: "a@example.invalid",\n    text: "2 x Moby-Dick; Total: €23.30",\n  }',
    ],
  },
  {
    subject: "Check out",
    description: "Send the email, unless the cart is empty.",
    after: ["email"],
    module: "checkout",
    source: `import { email } from "./email.js";

export function checkOut(to, items) {
  return items.length > 0 ? [email(to, items)] : [];
}
`,
    check: ["checkOut", '"a@example.invalid", []', "[]"],
  },
] satisfies DemoTask[];
