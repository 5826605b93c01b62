// Filters the findings. It only hides and unfolds what the page already has.
"use strict";

const form = document.getElementById("filters");
if (form) {
  const { words, kind, rule, repository, shown, unfold } = form.elements;
  const tasks = [...document.querySelectorAll(".task")].map((card) => ({
    card,
    entries: [...card.querySelectorAll(".entry")],
  }));
  const texts = new Map();

  const textOf = (card, entry) => {
    if (!texts.has(entry)) {
      texts.set(entry, `${card.firstElementChild.textContent} ${entry.textContent}`.toLowerCase());
    }
    return texts.get(entry);
  };

  const filter = () => {
    const sought = words.value.toLowerCase().split(/\s+/).filter(Boolean);
    const [itsKind, itsRule, itsRepository] = [kind.value, rule?.value, repository?.value];
    const fits = (card, entry) =>
      (!itsRepository || card.dataset.repository === itsRepository) &&
      (!itsRule || entry.dataset.rule === itsRule) &&
      (!itsKind || entry.dataset.kinds.split(" ").includes(itsKind)) &&
      sought.every((word) => textOf(card, entry).includes(word));
    let entryCount = 0;
    let taskCount = 0;
    for (const { card, entries } of tasks) {
      const fitting = entries.filter((entry) => !entry.toggleAttribute("hidden", !fits(card, entry)));
      card.toggleAttribute("hidden", fitting.length === 0);
      entryCount += fitting.length;
      taskCount += Math.sign(fitting.length);
    }
    shown.value = entryCount
      ? `${entryCount} ${entryCount === 1 ? "entry" : "entries"} in ${taskCount} ${taskCount === 1 ? "task" : "tasks"}`
      : "Nothing matches";
  };

  let isUnfolded = false;
  unfold.addEventListener("click", () => {
    isUnfolded = !isUnfolded;
    unfold.textContent = isUnfolded ? "Collapse all" : "Expand all";
    for (const entry of document.querySelectorAll("details.entry")) {
      entry.open = isUnfolded;
    }
  });

  // A link to a task must lead to it, even if a filter hides it.
  document.addEventListener("click", ({ target }) => {
    const link = target.closest('a[href^="#task-"]');
    if (link && document.querySelector(link.hash).hidden) {
      form.reset();
      filter();
    }
  });
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  // Going back to the page restores the fields only after this script has run.
  addEventListener("pageshow", filter);
  form.hidden = false;
}
