import assert from "node:assert/strict";
import manifest from "../../package.json";
import { chineseBundle, compareKeys, extractMessages, readTexts } from "../../scripts/messages";

const noGaps = { missing: [], unused: [] };
const partsOf = (text: string, pattern: RegExp) => [...(text.match(pattern) ?? [])].sort();

describe("the translations", () => {
  const { templates, computed } = extractMessages();
  const bundle = readTexts(chineseBundle);
  const english = readTexts("package.nls.json");
  const chinese = readTexts("package.nls.zh-cn.json");

  it("can look up every text, as each template is a literal", () => {
    assert.deepEqual(computed, []);
  });

  it("cover every template, and no other", () => {
    assert.deepEqual(compareKeys([...templates.keys()], bundle), noGaps);
  });

  it("keep each template's placeholders", () => {
    const placeholders = (text: string) => partsOf(text, /\{\d+\}/g);
    for (const [template, translation] of Object.entries(bundle)) {
      assert.deepEqual(placeholders(translation), placeholders(template), template);
    }
  });

  it("cover the manifest in both languages", () => {
    const keys = partsOf(JSON.stringify(manifest), /(?<="%)[\w.-]+(?=%")/g);
    assert.deepEqual(compareKeys(keys, english), noGaps);
    assert.deepEqual(compareKeys(keys, chinese), noGaps);
  });

  it("keep the manifest's links", () => {
    const links = (text: string) => partsOf(text, /\]\([^)]+\)/g);
    for (const [key, translation] of Object.entries(chinese)) {
      assert.deepEqual(links(translation), links(english[key] ?? ""), key);
    }
  });

  it("start from English that has none of the code's own terms", () => {
    // The setting "spare" is named in quotes, as the user typed it.
    const jargon = /\b(lease|verdict|closeout|spare(?!")|ephemeral)[sd]?\b/i;
    const texts = [...templates.keys(), ...Object.values(english)];
    assert.deepEqual(
      texts.filter((text) => jargon.test(text)),
      [],
    );
  });

  it("have one word for one thing", () => {
    const retired =
      /\b(integrat(e[sd]?|ing|ions?)|(un)?land(s|ed|ing)?|(un)?(bind(s|ing)?|bound)|from target)\b/i;
    // Commands and flags keep their names.
    const prose = (text: string) => text.replace(/wtask (task )?[\w-]+|--[\w-]+|\]\([^)]+\)/g, "");
    const texts = [...templates.keys(), ...Object.values(english)];
    assert.deepEqual(
      texts.filter((text) => retired.test(prose(text))),
      [],
    );
  });

  it("have one Chinese word for one thing", () => {
    const retired = /集成|合入|并入|绑定|检出|撤销|仓库/;
    const texts = [...Object.values(bundle), ...Object.values(chinese)];
    assert.deepEqual(
      texts.filter((text) => retired.test(text)),
      [],
    );
  });
});
