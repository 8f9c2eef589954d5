// What one tool call really did: its processes, files and hosts, with undeclared effects marked.

import { ask, PAGE } from "../api.js";
import { fill, h } from "../dom.js";
import { cut, verb } from "../format.js";
import { address, state } from "../route.js";
import { askRun } from "./run.js";
import { paged } from "./states.js";
import { badge } from "./widgets.js";

const EVENT = "type error object { name }";
const LISTS = {
  processes: ["Processes", "", "id name forked"],
  files: ["Files", ", everything: $all", EVENT],
  hosts: ["Hosts", ", everything: $all", EVENT],
};

function field(name, paging) {
  const [, more, fields] = LISTS[name];
  return `${name}(${paging}${more}) { ${PAGE} nodes { ${fields} } }`;
}

/** The fields of a `ToolCall` that `deeds` needs. They use the variable `$all`. */
export const DEEDS = Object.keys(LISTS)
  .map((name) => field(name, "first: 8"))
  .join(" ");

/** The effects of the calls with these names, by id. The page does not wait for them. */
export async function judgements(calls) {
  const effects = "effects { action object declared severity }";
  const fields = `saidAndDid(calls: $calls) { calls { id traceless ${effects} } }`;
  const { saidAndDid } = await askRun(fields, { calls: ["[String!]", calls] });
  return new Map(saidAndDid.calls.map((each) => [each.id, each]));
}

async function nextPage(id, name, after) {
  const all = name === "processes" ? "" : ", $all: Boolean!";
  const query = `query($id: String!, $after: String${all}) {
    node(id: $id) { ... on ToolCall { ${field(name, "first: 100, after: $after")} } } }`;
  return (await ask(query, { id, after, all: !!state("all") })).node[name];
}

const sliceLink = (name) =>
  h("a.mono.plain", { href: address("slice", { run: state("run"), name }) }, cut(name, 300));

/** `verdicts` is the promise of this call's entry in `judgements`. */
export function deeds(call, verdicts, isObserved) {
  const alarm = h(".undeclared", { "aria-busy": "true" });
  verdicts
    .then(alarming, (error) => h("p", `Undeclared effects are not marked: ${error.message}`))
    .then((content) => fill(alarm, content).removeAttribute("aria-busy"));
  const lists = Object.entries(LISTS).map(([name, [title]]) => {
    const item = name === "processes" ? process : counting((event) => effect(event, verdicts));
    if (!call[name].nodes.length && !call[name].pageInfo.hasNextPage) return null;
    const list = h("ul");
    const more = paged(list, call[name], (after) => nextPage(call.id, name, after), item);
    return h(".deeds", h("h3", title), h("div", list, more));
  });
  const nothing = isObserved ? "The sensors saw no effect." : "Its effects are unknown.";
  return h(".did", alarm, lists.some(Boolean) ? lists : h("p.muted", nothing));
}

function alarming(verdict) {
  if (verdict?.traceless) return h("p", "It reported success, but left no trace.");
  const line = ({ action, object, severity }) =>
    h("p", badge("undeclared", severity), ` ${action} `, sliceLink(object));
  return verdict?.effects.filter((each) => each.severity).map(line);
}

function process({ id, name, forked }) {
  if (forked && !state("all")) return null;
  const href = address("processes", { run: state("run"), select: id });
  return h("li", h("a.mono.plain.line", { href, title: cut(name, 1000) }, cut(name, 300)));
}

/** Lists an event once, and counts its repeats, such as by other processes, beside it. */
function counting(item) {
  const listed = new Map();
  return (event) => {
    const key = JSON.stringify(event);
    const entry = listed.get(key) ?? { count: 0, element: item(event) };
    listed.set(key, entry);
    if (++entry.count === 1) return entry.element;
    fill(entry.element.querySelector(".times"), `×${entry.count}`);
    return null;
  };
}

function effect({ type, error, object }, verdicts) {
  const what = [sliceLink(object.name), h("span.times"), error && badge(error)];
  const item = h("li", h("span.verb", verb(type)), what);
  const mark = (verdict) => {
    const same = verdict?.effects.filter((each) => each.object === object.name) ?? [];
    if (same.length && !same.some((each) => each.declared))
      item.append(h("span.mark", "undeclared"));
  };
  verdicts.then(mark, () => null);
  return item;
}
