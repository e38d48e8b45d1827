// The second tab: the relations with their phrases, and the two t-SNE maps.

const LABEL_HEIGHT = 15;
const relationColour = colouring(content.relations.map((relation) => relation.name));
const maps = new Map();

function relationCard({ name, kind, wikidata, facts, phrases }) {
  const note = (text) => element("span", { className: "muted" }, text);
  const chip = ([phrase, count]) =>
    element("span", { className: "phrase" }, shortened(phrase, 60), element("small", {}, number(count)));
  const title = element("h3", {}, dot(relationColour(name)), name, note(wikidata ?? kind), note(counted(facts, "fact")));
  return element("article", {}, title, phrases.map(chip));
}

// Points come in order of weight. Each is labelled if there is room, so zooming in shows more labels.
function drawLabels(map, points, context, width) {
  const taken = [];
  context.save();
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  Object.assign(context, { font: `12px ${FONT}`, textAlign: "left", textBaseline: "middle", lineJoin: "round" });
  Object.assign(context, { fillStyle: INK, strokeStyle: "#fff", lineWidth: 3 });
  for (const point of points) {
    const { x, y } = map.canvasToDOM(point);
    const length = context.measureText(point.text).width;
    const left = x + 7 + length > width && x < width ? x - 7 - length : x + 7;
    const isClear = (box) => Math.abs(box.y - y) > 1.5 * LABEL_HEIGHT || box.left > left + length + 24 || box.right < left - 24;
    if (left >= 0 && y > LABEL_HEIGHT / 2 && taken.every(isClear)) {
      taken.push({ left, right: left + length, y });
      context.strokeText(point.text, left, y);
      context.fillText(point.text, left, y);
    }
  }
  context.restore();
}

function drawMap(id, items, colourOf, caption) {
  byId(`${id}-caption`).textContent = items.length > 0 ? caption : "There are too few to draw a map.";
  showLegend(`${id}-legend`, items.map((item) => item.group), colourOf);
  const { clientWidth, clientHeight } = byId(id);
  const points = items.map(({ label, group, at: [x, y] }, index) => ({
    id: index,
    x: x * clientWidth,
    y: y * clientHeight,
    text: shortened(label, 32),
    title: element("span", {}, `${shortened(label, 100)} · ${group}`),
    color: colourOf(group),
  }));
  const map = new vis.Network(byId(id), { nodes: points }, {
    physics: false,
    layout: { improvedLayout: false },
    interaction: { dragNodes: false, tooltipDelay: 50 },
    nodes: { shape: "dot", size: 4, borderWidth: 0, opacity: 0.85 },
  });
  map.on("afterDrawing", (context) => drawLabels(map, points, context, byId(id).clientWidth));
  maps.set(id, map);
  return map;
}

// Not before the tab is open, because a hidden element has no size.
function drawMaps() {
  if (maps.size > 0) return;
  const { phraseMap, entityMap } = content;
  drawMap("phrase-map", phraseMap, relationColour,
    `t-SNE of ${number(phraseMap.length)} wordings. Those that mean the same lie close. Scroll to zoom.`);
  const points = entityMap.map(({ entity, at }) => ({ label: entities[entity].name, group: entities[entity].type, at }));
  const map = drawMap("entity-map", points, typeColour,
    `t-SNE of the ${number(points.length)} best connected. Those with like links lie close. Click one to open it.`);
  map.on("click", ({ nodes: [point] }) => {
    if (point === undefined) return;
    openTab("graph-tab");
    startFrom(entityMap[point].entity);
  });
}

byId("relation-list").append(...content.relations.map(relationCard));
