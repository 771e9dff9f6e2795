import type { Icon } from "./protocol";

type Child = Node | string | false | null;

/** Strings become text nodes, so nothing on the page is ever parsed as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | undefined> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) made.setAttribute(name, value);
  made.append(...children.filter((child) => child !== false && child !== null));
  return made;
}

export function button(
  attributes: Record<string, string | undefined>,
  onClick: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", ({ detail }) => {
    // The second half of a double click would run it again, or run what has taken its place.
    if (detail < 2) onClick();
  });
  return made;
}

const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z";
const PATHS: Record<Icon, string> = {
  agent: "M3 5.5h10V13H3zM8 5.5v-3M6 8.5v1.5M10 8.5v1.5M1 9h2M13 9h2",
  app: `${RING}M2 8h12M8 2c-3 3-3 9 0 12M8 2c3 3 3 9 0 12`,
  blocked: `${RING}M4 12l8-8`,
  change: "M3.5 2h6l3 3v9h-9zM6 7h4M8 5v4M6 11.5h4",
  check: "M3 8.5l3.5 3.5L13 4",
  edit: "M2.5 13.5l1-3.5L11 2.5 13.5 5 6 12.5zM9.5 4L12 6.5",
  info: `${RING}M8 7.5V11M8 5v.5`,
  more: "M2.5 7.5h1v1h-1zM7.5 7.5h1v1h-1zM12.5 7.5h1v1h-1z",
  pull: "M2.5 2.5h3v3h-3zM4 5.5V14M10.5 11h3v3h-3zM12 11V4H8M9.5 2.5L8 4l1.5 1.5",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.3v.4",
};

export function icon(name: Icon): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const [svg, path] = [
    document.createElementNS(namespace, "svg"),
    document.createElementNS(namespace, "path"),
  ];
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
