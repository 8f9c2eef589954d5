// The rows of a Cypher query, as a table or as a graph.

import { ask } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, cut } from "../format.js";
import { address, remember, state, states } from "../route.js";
import { explorer, HINT, PICTURE } from "./explorer.js";
import { empty, later } from "./states.js";
import { card, choice, folded, runLink, table } from "./widgets.js";

const MAX_CELL = 500;

const ROWS = `query($query: String!, $parameters: JSON) {
  hunt(query: $query, parameters: $parameters) { columns rows truncated truncatedBy } }`;

const DRAWN = `query($query: String!, $parameters: JSON, $expand: [String!]) {
  hunt(query: $query, parameters: $parameters) { picture(expand: $expand) { ${PICTURE} } } }`;

export async function huntResult(query, parameters) {
  const { hunt } = await ask(ROWS, { query, parameters });
  if (!hunt.rows.length) return h(".card", empty("No rows", "The query ran, and matched nothing."));
  const drawn = async () =>
    (await ask(DRAWN, { query, parameters, expand: states("expand") })).hunt.picture;
  const body = h("div");
  const show = (as) =>
    later(fill(body), async () => (as ? graph(await drawn(), drawn) : rows(hunt)));
  const switched = (as) => {
    remember({ as });
    show(as);
  };
  const current = state("as") ? "graph" : "";
  show(current);
  const size =
    counted(hunt.rows.length, "row") +
    (hunt.truncated ? `, cut at the limit of ${hunt.truncatedBy}` : "");
  const forms = choice(
    "Form",
    [
      ["", "Table"],
      ["graph", "Graph"],
    ],
    current,
    switched,
  );
  return h(".card", h("header", forms, h("span.muted", size)), body);
}

function graph(picture, drawn) {
  if (!picture.nodes.length)
    return empty("Nothing to draw", "Return nodes, relationships or paths.");
  const { drawing, inspector } = explorer(picture, drawn, () =>
    card("Details", h("p.body.muted", HINT)),
  );
  return h(".drawn", drawing, inspector);
}

function rows({ columns, rows: all }) {
  const linked = (value, n) =>
    columns[n] === "run" && typeof value === "string"
      ? h(".line.brief", { title: value }, runLink(value))
      : cell(value);
  const row = (values) =>
    h(
      "tr",
      values.map((value, n) => h("td.mono", linked(value, n))),
    );
  const headings = columns.map((name) => h("span", name));
  return folded(h("tbody"), all, row, 100, (body) => table(headings, body));
}

function cell(value) {
  if (value === null) return h("span.muted", "null");
  if (typeof value !== "object") return cut(String(value), MAX_CELL);
  if (Array.isArray(value))
    return [value.slice(0, 20).map((each) => h("div", cell(each))), value.length > 20 && "…"];
  if (value.element === "node" && Array.isArray(value.labels) && value.properties)
    return node(value);
  if (value.element === "relationship") return h("span.muted", `[:${value.type}]`);
  if (value.element === "path" && Array.isArray(value.nodes)) return path(value);
  return cut(JSON.stringify(value), MAX_CELL);
}

function node({ labels, properties: { run, seq, name, id, object, key } }) {
  const text = cut(String(name ?? id ?? object ?? key ?? ""), 200);
  const isEntity = run && seq !== undefined && name;
  const link = isEntity ? h("a", { href: address("slice", { run, name }) }, text) : text;
  return [h("span.muted", `${labels.join(":")} `), link];
}

function path({ nodes, relationships }) {
  return nodes.map((each, n) => {
    const edge = relationships?.[n - 1];
    const arrow =
      edge && h("span.muted", edge.to === each.id ? `-[:${edge.type}]→ ` : `←[:${edge.type}]- `);
    return h("div", arrow, cell(each));
  });
}
