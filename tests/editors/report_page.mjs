// Usage: node report_page.mjs SCENARIO FILE_URL. The reports are built in test_report_page.py.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [scenario, url] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const complaints = [];

async function open(options = {}) {
  const page = await browser.newPage({ offline: true, ...options });
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url() === url || complaints.push(request.url()));
  await page.goto(url);
  return page;
}

const shown = (page) => page.locator(".task:not([hidden]) h3").evaluateAll((all) => all.map((h) => h.textContent.slice(0, 8)));

const scenarios = {
  async filters() {
    const page = await open();
    assert.match(await page.innerText("#flagged"), /50%\s+2 of 4 checked tasks\s+95% interval: 15% to 85%/);
    assert.match(await page.innerText("#not-checked"), /3\s+of 7 tasks/);
    assert.deepEqual(await shown(page), ["flagged", "instance", "heir", "failed", "partial", "empty"]);

    await page.getByLabel("Search").focus();
    await page.keyboard.type("EMPTIED refill\n");
    assert.equal(await page.innerText("output"), "1 entry in 1 task");
    for (let presses = 0; presses < 5; presses++) {
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    assert.match(await page.innerText(".entry[open]:not([hidden])"), /p\.Refill\(0\)[^]*A pool can[^]*must declare/);
    await page.getByLabel("Search").fill("no such word");
    assert.equal(await page.innerText("output"), "Nothing matches");

    await page.locator("#chains").getByRole("link", { name: "heir" }).click();
    assert.ok(await page.locator(".task:target").isVisible());
    for (const [name, value, tasks] of [
      ["kind", "unchecked", ["failed", "partial", "empty"]],
      ["kind", "inherited", ["heir"]],
      ["kind", "settled", ["instance"]],
      ["rule", "hidden-path", ["instance"]],
      ["repository", "a/depot", ["flagged", "heir"]],
    ]) {
      await page.selectOption(`[name=${name}]`, value);
      assert.deepEqual(await shown(page), tasks);
      await page.selectOption(`[name=${name}]`, "");
    }
    await page.getByRole("button", { name: "Expand all" }).click();
    assert.equal(await page.locator("details.entry:not([open])").count(), 0);
    const broken = await page.locator("a").evaluateAll((links) => links.filter((a) => !document.querySelector(a.hash)).length);
    assert.equal(broken, 0);
  },

  async noScript() {
    const page = await open({ javaScriptEnabled: false });
    assert.ok(await page.locator("#filters").isHidden());
    await page.locator("summary", { hasText: "WithSize" }).press("Enter");
    assert.ok(await page.getByText("WithName").isVisible());
    assert.equal(await page.locator(".chain circle").count(), 4);
  },

  async looks() {
    const backgrounds = new Set();
    for (const colorScheme of ["light", "dark"]) {
      const page = await open({ colorScheme, viewport: { width: 320, height: 4000 } });
      await page.getByRole("button", { name: "Expand all" }).click();
      backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
      const wide = await page.locator("html, .task").evaluateAll((all) => all.filter((e) => e.scrollWidth > e.clientWidth).length);
      assert.equal(wide, 0);
    }
    assert.equal(backgrounds.size, 2);
  },

  async inert() {
    // Escaping must hold even without the policy.
    const page = await open({ bypassCSP: true });
    await page.getByRole("button", { name: "Expand all" }).click();
    assert.equal(await page.evaluate(() => window.ran), undefined);
    assert.equal(await page.locator("script, style, img, [onerror], a:not([href^='#'])").count(), 2);
    assert.match(await page.textContent(".interface"), /<script>window\.ran=1<\/script>.*\{\{7\*7\}\}/);

    const guarded = await open();
    assert.deepEqual(complaints, []);
    await assert.rejects(guarded.addScriptTag({ content: "window.ran = 1" }));
    await assert.rejects(guarded.addStyleTag({ content: "p { color: red }" }));
    assert.equal(await guarded.evaluate(() => window.ran), undefined);
    await guarded.close();
    complaints.length = 0;
  },

  async quick() {
    const page = await open();
    // The thread's own time, which a busy machine does not stretch.
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const seconds = async (action) => {
      const read = async () => (await session.send("Performance.getMetrics")).metrics.find((m) => m.name === "TaskDuration").value;
      const start = await read();
      await action();
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
      return (await read()) - start;
    };
    const search = (words) => () =>
      page.evaluate((words) => {
        const field = document.querySelector("input");
        field.value = words;
        field.dispatchEvent(new Event("input", { bubbles: true }));
        return document.querySelector("output").value;
      }, words);
    const times = [await seconds(search("name1999x2")), await seconds(search("")), await seconds(() => page.reload())];
    console.log("seconds to search, to clear and to load:", times);
    assert.equal(await search("name1999x2")(), "1 entry in 1 task");
    assert.ok(times[0] < 1 && times[1] < 1 && times[2] < 5);
  },
};

try {
  await scenarios[scenario]();
  assert.deepEqual(complaints, []);
} finally {
  await browser.close();
}
