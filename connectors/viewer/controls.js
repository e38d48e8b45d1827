// The header, the search box and the filters.

const MAX_MATCHES = 10;

function showTotals() {
  const { totals, facts, predictions } = content;
  const part = (shown, total, text) => (shown < total ? `${number(shown)} of ${text}` : text);
  byId("totals").textContent = [
    part(entities.length, totals.entities, counted(totals.entities, "entity", "entities")),
    (facts.length < totals.facts ? "the best-supported " : "") + part(facts.length, totals.facts, counted(totals.facts, "fact")),
    part(predictions.length, totals.predictions, counted(totals.predictions, "predicted link")),
  ].join(" · ");
}

function openTab(id) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const panel = byId(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== id;
    tab.setAttribute("aria-selected", !panel.hidden);
  }
  if (id === "relations-tab") drawMaps();
  else network.setSize("100%", "100%");
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
const spellings = entities.map(({ name, aliases }) => [name, ...aliases].map(folded));

// Exact spellings come first, and then the best connected, which is the entities' own order.
function matching(query) {
  const words = query.split(/\s+/);
  const where = (fits) => spellings.flatMap((names, index) => (names.some(fits) ? [index] : []));
  const found = [...where((name) => name === query), ...where((name) => words.every((word) => name.includes(word)))];
  return [...new Set(found)].slice(0, MAX_MATCHES);
}

function showMatches() {
  const query = folded(byId("search").value);
  const choose = (index) => {
    byId("search").value = "";
    showMatches();
    startFrom(index);
  };
  const rows = (query ? matching(query) : []).map((index) =>
    entityRow(index, counted(entities[index].degree, "fact"), () => choose(index)));
  byId("matches").replaceChildren(...(rows.length > 0 ? rows : [muted("No entity on this page has that name.")]));
  byId("matches").hidden = !query;
}

function applyFilters() {
  filter.least = byId("confidence").value / 100;
  filter.predicted = byId("predicted").checked;
  filter.hidden = new Set(relationBoxes.filter((box) => !box.checked).map((box) => box.value));
  byId("confidence-value").textContent = percent(filter.least);
  // Narrowed to one relation, an entity should show its neighbours by that relation, not those that happened to be drawn.
  for (const index of chosen) {
    if (!linksOf[index].some((link) => passes(link) && reached.has(otherEnd(link, index)))) reachFrom(index);
  }
  redraw();
  if (describedEntity !== null) describeEntity(describedEntity);
}

function showRelationFilter() {
  const groups = [...grouped(links, (link) => link.relation)].sort((a, b) => b[1].length - a[1].length);
  return groups.map(([relation, group]) => {
    const box = element("input", { type: "checkbox", checked: true, value: relation, onchange: applyFilters });
    const parts = [box, element("span", {}, readable(relation)), element("small", {}, number(group.length))];
    byId("relation-filter").append(element("label", { className: "option", title: relation }, parts));
    return box;
  });
}

function checkAll(checked) {
  for (const box of relationBoxes) box.checked = checked;
  applyFilters();
}

function startOver() {
  if (entities.length > 0) startFrom(0);
  else describe(element("h2", {}, "The graph is empty"), muted("Add documents with kgbuild ingest."));
}

const relationBoxes = showRelationFilter();
for (const tab of document.querySelectorAll("[role=tab]")) tab.onclick = () => openTab(tab.getAttribute("aria-controls"));
byId("search").oninput = showMatches;
byId("search").onkeydown = ({ key }) => key === "Enter" && byId("matches").querySelector("button")?.click();
byId("confidence").oninput = applyFilters;
byId("predicted").onchange = applyFilters;
byId("all").onclick = () => checkAll(true);
byId("none").onclick = () => checkAll(false);
byId("fit").onclick = fit;
byId("reset").onclick = startOver;
showTotals();
startOver();
