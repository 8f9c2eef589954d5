// The transcript on one side and, beside each tool call, what it really did.

import { PAGE } from "../api.js";
import { h } from "../dom.js";
import { DEEDS, deeds, judgements } from "../parts/deeds.js";
import { askRun, heading, HEADING, unobserved } from "../parts/run.js";
import { empty, paged } from "../parts/states.js";
import { badge, toggle } from "../parts/widgets.js";
import { address, state } from "../route.js";

const [MAX_TEXT, FOLD_LINES, FOLD_CHARACTERS] = [20000, 6, 500];

const TURNS = `transcript(first: 30, after: $after, everything: $all) { ${PAGE} nodes {
  id kind name
  ... on Message { role author text(maxLength: ${MAX_TEXT}) }
  ... on ToolResult { call { id } failed rejected exitCode text(maxLength: ${MAX_TEXT}) }
  ... on ToolCall { tool command input(maxLength: ${MAX_TEXT}) ${DEEDS} } } }`;

const fetchTurns = (fields, after) =>
  askRun(fields, { after: ["String", after], all: ["Boolean!", !!state("all")] });

export async function render() {
  const run = await fetchTurns(`${HEADING} ${TURNS}`);
  const top = heading(run, "said");
  if (!run.views.includes("transcript")) {
    const other = h("a", { href: address("processes", { run: run.id }) }, "See its processes");
    return [top, h(".card", empty("This run has no transcript", other))];
  }
  const [list, calls] = [h("ol.turns"), new Map()];
  let judged;
  const isObserved = run.views.includes("syscalls");

  function turn(node) {
    if (node.kind === "message") return h("li.turn", h(".said", message(node)), h(".did"));
    if (node.kind === "tool_call") {
      const verdicts = judged.then((all) => all.get(node.id));
      calls.set(node.id, h(".said.stack", call(node)));
      return h("li.turn", calls.get(node.id), deeds(node, verdicts, isObserved));
    }
    const beside = calls.get(node.call?.id);
    if (!beside) return h("li.turn", h(".said", result(node)), h(".did"));
    beside.append(result(node));
    return null;
  }

  function judge(page) {
    const names = page.nodes.filter(({ kind }) => kind === "tool_call").map(({ name }) => name);
    judged = names.length > 0 && judgements(names);
    return page;
  }

  const next = async (after) => judge((await fetchTurns(TURNS, after)).transcript);
  const more = paged(list, judge(run.transcript), next, turn);
  const all = toggle("all", "Show housekeeping");
  const did = h("header", h("h2", "Did"), unobserved(run), h("span.spacer"), all);
  return [top, h(".card", h(".turn.heads", h("header", h("h2", "Said")), did), list, more)];
}

const speaker = (who, { name }, ...marks) =>
  h(".row.speaker", h("strong", who), marks, h("span.spacer"), h("span.muted.small", name));

function message(node) {
  const who = node.author ?? { user: "User", assistant: "Model" }[node.role] ?? "Harness";
  return [speaker(who, node), foldedText("p.prose", node.text)];
}

const call = (node) =>
  h(
    "div",
    speaker(node.tool, node, badge("tool call")),
    foldedText("pre.command", node.command ?? node.input),
  );

function result(node) {
  const status = node.exitCode && node.exitCode !== "0" ? `exit ${node.exitCode}` : "failed";
  const mark =
    (node.rejected || node.failed) && badge(node.rejected ? "rejected" : status, "failed");
  const text = node.text ? h("pre", { tabindex: 0 }, node.text) : h("p.muted", "No output.");
  return h("details", { open: node.failed }, h("summary", "Result ", mark), text);
}

function foldedText(selector, text) {
  const element = h(selector, text, text.length >= MAX_TEXT && "…");
  if (text.length <= FOLD_CHARACTERS && text.split("\n").length <= FOLD_LINES) return element;
  element.classList.add("clamped");
  const onclick = ({ target }) => {
    target.textContent = element.classList.toggle("clamped") ? "Show all" : "Show less";
  };
  return [element, h("button.link", { onclick }, "Show all")];
}
