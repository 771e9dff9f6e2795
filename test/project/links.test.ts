import { marked, type Token } from "marked";
import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import { dirname, join } from "node:path";
import { projectRoot } from "../../scripts/project";
import { read } from "../support/sandbox";

describe("the manual", () => {
  it("has a file and a heading behind every relative link", () => {
    const pages = globSync(["README.md", "CONTRIBUTING.md", "docs/**/*.md"], { cwd: projectRoot });
    const links = pages.flatMap((page) => relativeLinks(page).map((href) => ({ page, href })));
    assert.ok(links.some(({ href }) => href.includes("#")));
    assert.deepEqual(
      links.filter(({ page, href }) => !resolves(page, href)),
      [],
    );
  });
});

function relativeLinks(page: string) {
  return tokensOf(page)
    .flatMap((token) => (token.type === "link" || token.type === "image" ? [token.href] : []))
    .filter((href) => !URL.canParse(href));
}

function resolves(page: string, href: string) {
  const [path, anchor] = decodeURI(href).split("#");
  const file = path ? join(dirname(page), path) : page;
  return existsSync(join(projectRoot, file)) && (!anchor || anchorsOf(file).includes(anchor));
}

// GitHub drops a heading's punctuation, and turns each space into a hyphen.
function anchorsOf(page: string) {
  return tokensOf(page)
    .flatMap((token) => (token.type === "heading" ? [token.text] : []))
    .map((heading) => heading.toLowerCase().replaceAll(/[^\p{L}\p{N}_ -]/gu, ""))
    .map((heading) => heading.replaceAll(" ", "-"));
}

function tokensOf(page: string) {
  const tokens: Token[] = [];
  void marked.walkTokens(marked.lexer(read(projectRoot, page)), (token) => {
    tokens.push(token);
  });
  return tokens;
}
