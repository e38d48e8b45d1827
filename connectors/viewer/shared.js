// The content, and helpers that every part of the page uses.

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const { entities } = content;

const INK = "#1d2433";
const GUESS = "#c2255c";
const OTHER = "#a3abbd";
const FONT = "Inter, system-ui, sans-serif";
const PALETTE = [
  "#4c6ef5", "#f59f00", "#20a67a", "#9c5fe0", "#f06548", "#22a7c9", "#86b817", "#e76fb4", "#a9713f", "#364f8a",
];

// Facts come best first, and so do each entity's links.
const links = [...content.facts, ...content.predictions].map((link, id) => ({ ...link, id, predicted: "reasons" in link }));
const linksOf = entities.map(() => []);
for (const link of links) {
  for (const end of new Set([link.from, link.to])) linksOf[end].push(link);
}

// Text goes in as text nodes, so that a name is never read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// The first names get a colour each; the rest share grey.
function colouring(names) {
  const colours = new Map([...new Set(names)].slice(0, PALETTE.length).map((name, index) => [name, PALETTE[index]]));
  return (name) => colours.get(name) ?? OTHER;
}

const usedTypes = new Set(entities.map((entity) => entity.type));
const typeColour = colouring(["Person", "Organization", "Place", ...usedTypes]);
const number = (value) => value.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const percent = (score) => `${Math.round(100 * score)}%`;
const readable = (relation) => relation.toLowerCase().replaceAll("_", " ");
const otherEnd = (link, entity) => (link.from === entity ? link.to : link.from);
const muted = (...text) => element("p", { className: "muted" }, ...text);
const dot = (colour) => element("i", { className: "dot", style: `background: ${colour}` });

function shortened(text, length) {
  const characters = Array.from(text);
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

function entityRow(index, note, onclick) {
  const { name, type } = entities[index];
  const parts = [dot(typeColour(type)), element("span", {}, shortened(name, 100)), element("small", {}, note)];
  return element("button", { className: "row", title: shortened(name, 300), onclick }, parts);
}

function showLegend(id, names, colourOf) {
  const items = [...new Set(names.map((name) => (colourOf(name) === OTHER ? null : name)))];
  items.sort((a, b) => (a === null) - (b === null) || PALETTE.indexOf(colourOf(a)) - PALETTE.indexOf(colourOf(b)));
  const item = (name) => element("span", {}, dot(colourOf(name)), shortened(name ?? "other", 30));
  byId(id).replaceChildren(...items.map(item));
}
