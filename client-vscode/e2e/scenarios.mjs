// Usage: node scenarios.mjs NAME FOLDER. tests/editors/test_vscode.py lays out each scenario's folder.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inEditor, until } from "./editor.mjs";

const [name = "", folder = ""] = process.argv.slice(2);

/** @param {string} file */
const read = (file) => (existsSync(join(folder, file)) ? readFileSync(join(folder, file), "utf8") : "");

/**
 * @param {string} file
 * @param {string} text
 */
const saved = (file, text) => until(`${file} has ${text} on disk`, () => read(file).includes(text));

/** @type {Record<string, () => Promise<void>>} */
const scenarios = {
  fix: () =>
    inEditor({ folder, file: "tests/test_net.py" }, async (editor) => {
      const { keyboard } = editor.page;
      await editor.sees(".squiggly-warning");
      await (await editor.status("specgap: 1 gap")).click();
      await editor.row("retry(max_jitter=)");
      await editor.sees(".activitybar .badge-content", "1");

      await keyboard.press("Control+1");
      await editor.goTo("5:20");
      await keyboard.press("Control+.");
      await editor.sees(".action-widget .monaco-list-row.focused", "State `retry(max_jitter=)` in the addendum");
      await keyboard.press("Enter");
      await saved("task.md", "must accept the keyword argument `max_jitter`");
      await editor.sees(".welcome-view-content", "No gaps");
      await editor.status("specgap: No gaps");
      await editor.page.locator(".squiggly-warning").waitFor({ state: "detached" });
      assert.equal(await editor.page.locator(".sidebar .monaco-list-row").count(), 0);

      const first = read("../server.pid");
      process.kill(Number(first), "SIGKILL");
      await until("the server is started again", () => read("../server.pid") !== first);
      await editor.command("Go to File...");
      await editor.pick("task.md", "task.md");
      await editor.sees(".codelens-decoration", "No gaps");
      await keyboard.press("Control+a");
      await keyboard.type("Wait for `ma");
      await editor.sees(".suggest-widget .monaco-list-row", "max_jitter");
      await editor.status("specgap: 1 gap");
      await keyboard.press("Enter");
      await editor.sees(".view-line", "`max_jitter`");
      await editor.status("specgap: No gaps");
    }),

  prove: () =>
    inEditor({ folder, file: "tests/test_net.py" }, async (editor) => {
      const { keyboard } = editor.page;
      await editor.sees(".squiggly-warning");
      await (await editor.status("specgap: 1 gap")).click();
      const row = await editor.row("retry(max_jitter=)");
      await row.hover();
      await row.getByLabel("Prove This Gap").click();
      await editor.sees(".notification-toast", "Confirmed: 1 test fails without it");
      await editor.row("confirmed, blocks 1 test");

      await keyboard.press("Control+1");
      await editor.goTo("5:20");
      await editor.command("Show or Focus Hover");
      await editor.sees(".monaco-hover", "Confirmed: 1 test fails without it");

      await row.click({ button: "right" });
      await (await editor.sees(".monaco-menu .action-item", "Open the Witness Patch")).click({ delay: 200 });
      await editor.sees(".view-line", "max_jitter_alt");
      assert.equal(await editor.page.locator(".tab.dirty").count(), 0);

      await editor.status("1 gap, 1 unenforced");
      const obligation = await editor.row("retry must raise");
      await obligation.hover();
      await obligation.getByLabel("Dismiss…").click();
      await editor.sees(".quick-input-title", "Dismiss");
      await editor.pick("Python raises it.");
      await saved("specgap.toml", 'dismissed = "Python raises it."');
      await obligation.waitFor({ state: "detached" });
    }),

  view: () =>
    inEditor({ folder, file: "committed/task.md" }, async (editor) => {
      const { keyboard } = editor.page;
      await editor.sees(".codelens-decoration", "2 gaps block 2 tests");
      await (await editor.status("specgap: 3 gaps")).click();

      await (await editor.expand("Pool.Drain", "pool_test.go:7")).click();
      await editor.sees(".view-line", "p.Drain(0)");
      await keyboard.press("Control+1");
      await keyboard.type("x");
      await editor.sees(".monaco-editor-overlaymessage", "read-only");

      const row = await editor.row("Pool.Drain");
      await row.hover();
      await row.getByLabel("Waive…").click();
      await editor.sees(".quick-input-title", "Waive Drain");
      await editor.pick("It mirrors Fill.");
      await saved("committed/specgap.toml", 'reason = "It mirrors Fill."');
      await editor.status("specgap: 2 gaps");

      await editor.command("specgap: Fix Workspace…");
      await editor.sees(".multiDiffEditor .view-line", "Interface addendum");
      assert.equal(read("plain/task.md").includes("addendum"), false);
      await (await editor.status("Apply to 2 addenda")).click();
      await saved("plain/task.md", "`max_jitter`");
      await saved("committed/task.md", "`defaultSize`");
      await editor.page.locator(".tab", { hasText: "plain" }).waitFor({ state: "detached" });
      await editor.sees(".welcome-view-content", "No gaps");

      await editor.command("specgap: Filter the Gaps View…");
      await (await editor.sees(".quick-input-list .monaco-list-row", "Waived")).click();
      await keyboard.press("Enter");
      await editor.row("waived");
    }),

  install: () =>
    inEditor({ folder, trusted: false }, async (editor) => {
      await editor.status("Restricted Mode");
      await editor.sees(".sidebar .monaco-list-row", "go.mod");
      assert.equal(await editor.page.locator(".statusbar-item", { hasText: "specgap" }).count(), 0);

      await editor.command("specgap: New Task…");
      await editor.pick("since", "My changes since a revision");
      await editor.sees(".quick-input-message", "solver starts from");
      await editor.pick("HEAD");
      await editor.sees(".quick-input-message", "The folder");
      await editor.pick("new");
      await editor.answer("Install");
      await editor.sees(".notification-toast", "Installing specgap");
      await editor.command("specgap: Restart Server");
      await saved("new/specgap.toml", 'change = "worktree"');
      await editor.status("specgap: 2 gaps");
      await editor.sees(".squiggly-warning");
    }),

  failure: () =>
    inEditor({ folder, settings: { "specgap.path": "/no/such/specgap" } }, async (editor) => {
      await editor.sees(".notification-toast", "specgap.path names /no/such/specgap, which is not a program");
      await editor.status("specgap: not running");
    }),

  dying: () =>
    inEditor({ folder, file: "t/tests/test_net.py" }, async (editor) => {
      await editor.sees(".notification-toast", "did not start: no such module");
      await (await editor.status("specgap: not running")).click();
      await until("the second start hangs", () => read("../starts").length === 2);
      await editor.command("specgap: Restart Server");
      await editor.sees(".squiggly-warning");
      await (await editor.status("specgap: 1 gap")).click();
      const row = await editor.row("retry(max_jitter=)");
      await row.hover();
      await row.getByLabel("State in the Addendum").dblclick();
      await editor.status("specgap: No gaps");
      await saved("t/instruction.md", "max_jitter");
    }),
};

const scenario = scenarios[name];
assert(scenario, `the scenarios are ${Object.keys(scenarios).join(", ")}`);
await scenario();
