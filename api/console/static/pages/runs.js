// The list of runs: search, filter, choose some to compare, or drop files to load more.

import { ask, PAGE } from "../api.js";
import { fill, h } from "../dom.js";
import { NOTHING, number, when } from "../format.js";
import { currentFilter, FACETS, filters } from "../parts/filters.js";
import { labels } from "../parts/run.js";
import { empty, later, paged } from "../parts/states.js";
import { uploader } from "../parts/upload.js";
import { badge, table } from "../parts/widgets.js";
import { address, go, remember, states } from "../route.js";

const POLL_MILLISECONDS = 3000;
const [PAGE_SIZE, MAX_PAGE] = [50, 500];

const RUNS = `query($filter: RunFilter, $first: Int!, $after: String) {
  runs(filter: $filter, first: $first, after: $after) { totalCount ${PAGE} nodes {
    id title task harness model verdict outcome alertCount eventCount started tags live outdated
    trial { step command } } } }`;

const COLUMNS = ["", "Run", "Verdict", "Task", "Agent", "Outcome", "Alerts#", "Events#", "Started"];

const fetchRuns = async (first, after) =>
  (await ask(RUNS, { filter: currentFilter(), first, after })).runs;

export async function render(signal) {
  const [{ facets }, first] = await Promise.all([ask(FACETS), fetchRuns(PAGE_SIZE)]);
  const [list, total] = [h("div"), h("span.muted")];
  const compare = h("button.primary", {
    onclick: () => go(address("compare", { run: states("run") })),
  });
  let shown;

  function listing(page) {
    shown = JSON.stringify(page);
    fill(total, `${number(page.totalCount)} found`);
    if (!page.nodes.length) return facets.verdict.length ? noMatch() : howToBegin();
    const body = h("tbody");
    const more = paged(
      body,
      page,
      (after) => fetchRuns(PAGE_SIZE, after),
      (run) => row(run, count),
    );
    return [table(COLUMNS, body), more];
  }

  function count() {
    const chosen = states("run").length;
    compare.disabled = chosen < 2;
    fill(compare, chosen < 2 ? "Select runs to compare" : `Compare ${chosen} runs`);
  }

  async function refresh() {
    const [rows, before] = [list.querySelectorAll("tbody tr").length, location.search];
    if (rows > MAX_PAGE) return;
    const page = await fetchRuns(Math.max(rows, PAGE_SIZE));
    if (signal.aborted || before !== location.search || JSON.stringify(page) === shown) return;
    keepingFocus(list, () => fill(list, listing(page)));
    Object.assign(facets, (await ask(FACETS)).facets);
    bar.update();
  }

  const bar = filters(facets, () => later(list, async () => listing(await fetchRuns(PAGE_SIZE))));
  const upload = uploader(signal, refresh);
  poll(refresh, signal);
  count();
  fill(list, listing(first));
  return [
    h("header.title", h("h1", "Runs"), total, h("span.spacer"), upload.button, compare),
    upload.status,
    h(".card", bar.element, list),
  ];
}

/** A failure is passed over: the list stays as it was, and the next round tries again. */
async function poll(refresh, signal) {
  while (!signal.aborted) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    if (!signal.aborted && !document.hidden) await refresh().catch(() => null);
  }
}

function keepingFocus(list, change) {
  const focused = list.contains(document.activeElement) && document.activeElement.dataset.key;
  change();
  [...list.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused)?.focus();
}

function row(run, onchoose) {
  const onchange = (event) => {
    const others = states("run").filter((id) => id !== run.id);
    remember({ run: event.target.checked ? [...others, run.id] : others });
    onchoose();
  };
  const [label, checked] = [`Select ${run.id}`, states("run").includes(run.id)];
  const box = h("input", {
    type: "checkbox",
    "aria-label": label,
    "data-key": label,
    checked,
    onchange,
  });
  const href = address("diagnosis", { run: run.id });
  const link = h("a.strong", { href, "data-row": true, "data-key": run.id }, run.id);
  const task = run.task && h("a.plain", { href: address("history", { task: run.task }) }, run.task);
  const agent = [run.harness, run.model].filter(Boolean).join(" ");
  return h(
    "tr",
    h("td.narrow", box),
    h("td", h(".row", link, labels(run))),
    h("td", badge(run.verdict)),
    brief(task || h("span.muted", run.title), run.task || run.title),
    run.trial && !agent
      ? brief(h("span.muted", `trial: ${run.trial.step}`), run.trial.command || run.trial.step)
      : brief([run.harness, " ", h("span.muted", run.model)], agent),
    brief(run.outcome, run.outcome),
    h("td.number", run.alertCount ? h("strong", number(run.alertCount)) : h("span.muted", "0")),
    h("td.number", number(run.eventCount)),
    h("td.muted.unbroken", when(run.started)),
  );
}

/** A cell of one line. Its tooltip holds the whole `text`. */
const brief = (content, text) =>
  text ? h("td", h(".line.brief", { title: text }, content)) : h("td.muted", NOTHING);

const noMatch = () => empty("No run matches", h("a", { href: "/runs" }, "Clear the filters"));

const howToBegin = () =>
  empty(
    "No runs yet",
    "Drop a log, a transcript or an archive of a run anywhere on this page. Or, in a terminal:",
    [h("code", "spoor demo"), " loads a few recorded runs."],
    [h("code", "spoor ingest PATH"), " loads your own logs."],
    [h("code", "spoor run -- COMMAND"), " records a command or an agent."],
  );
