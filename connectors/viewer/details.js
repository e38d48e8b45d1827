// The panel on the right: an entity with its links, a fact with its sentences, or a prediction with its reasons.

const ROWS_PER_RELATION = 30;
let describedEntity = null;

function describe(...parts) {
  byId("details").replaceChildren(...parts.flat().filter(Boolean));
  byId("details").scrollTop = 0;
}

const heading = (text) => element("h3", { className: "heading" }, text);

function describeEntity(index) {
  describedEntity = index;
  const { name, type, aliases, degree } = entities[index];
  const held = linksOf[index].filter((link) => !link.predicted).length;
  const undrawn = undrawnNeighbours(index).length;
  const action = (text, onclick) => element("button", { className: "action", onclick }, text);
  const title = (link) => (link.from === index ? `${readable(link.relation)} →` : `← ${readable(link.relation)}`);
  const groups = grouped(linksOf[index].filter(passes), (link) => (link.predicted ? "predicted: " : "") + title(link));
  describe(
    element("p", { className: "kind" }, dot(typeColour(type)), type),
    element("h2", {}, shortened(name, 300)),
    aliases.length > 0 && muted(shortened(`Also written ${aliases.join(" · ")}`, 200)),
    muted(counted(degree, "fact"), held < degree && `, ${number(held)} of them on this page`),
    undrawn > 0 && action(`Expand (${number(undrawn)} more)`, () => expand(index)),
    action("Show only this", () => startFrom(index)),
    ...[...groups].map(([text, group]) => linkRows(index, text, group)),
  );
}

function linkRows(index, title, group) {
  const row = (link) => entityRow(otherEnd(link, index), percent(link.score), () => selectLink(link));
  const rows = group.slice(0, ROWS_PER_RELATION).map(row);
  const more = element("button", { className: "link" }, `${number(group.length - rows.length)} more`);
  more.onclick = () => more.replaceWith(...group.slice(rows.length).map(row));
  const className = group[0].predicted ? "guess" : "";
  return element("section", { className }, heading(title), rows, rows.length < group.length && more);
}

function describeLink(link) {
  describedEntity = null;
  const tone = link.predicted ? "guess" : "";
  const end = (index) => element("button", { onclick: () => selectEntity(index) }, shortened(entities[index].name, 150));
  describe(
    element("p", { className: `kind ${tone}` }, link.predicted ? "Predicted link, not a fact" : "Fact"),
    element("h2", {}, end(link.from), element("em", {}, `${readable(link.relation)} →`), end(link.to)),
    element("div", { className: `meter ${tone}` }, element("i", { style: `width: ${percent(link.score)}` })),
    muted(`${link.predicted ? "Probability" : "Confidence"} ${percent(link.score)}`, link.imported && " · imported"),
    link.predicted
      ? [heading("Reasons"), ...link.reasons.map((reason) => element("figure", {}, reason))]
      : sentences(link),
  );
}

function sentences(fact) {
  const shown = fact.evidence.filter(([, subjectSpan]) => subjectSpan).length;
  const count = counted(fact.support, "sentence");
  const title = shown < fact.support ? `${shown} of its ${count}` : `Stated in ${count}`;
  return [fact.support > 0 && heading(title), ...fact.evidence.map(quotation)];
}

function quotation([index, subjectSpan, objectSpan]) {
  const { text, document: path, page } = content.sentences[index];
  const characters = Array.from(text); // spans count code points, as Python does
  const marks = [[subjectSpan, "subject"], [objectSpan, "object"]].filter(([span]) => span);
  const parts = [];
  let done = 0;
  for (const [[start, end], className] of marks.sort((a, b) => a[0][0] - b[0][0])) {
    parts.push(characters.slice(done, start).join(""));
    parts.push(element("mark", { className }, characters.slice(Math.max(done, start), end).join("")));
    done = Math.max(done, end);
  }
  const source = [path, page && `, page ${page}`, !subjectSpan && " · cited for a name"];
  return element(
    "figure", {},
    element("blockquote", {}, parts, characters.slice(done).join("")),
    element("figcaption", {}, source),
  );
}
