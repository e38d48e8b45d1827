// The drawing: entities that the user has reached, and the links between them that pass the filters.

const NEIGHBOURS_AT_ONCE = 15;
const PREDICTED_AT_ONCE = 3;
const MAX_RING = 24;
const MAX_ENTITIES = 250;
const LINKS_PER_PAIR = 2;
const HINT = "Click an edge to read its sentences. Double-click an entity to expand it.";

const filter = { least: 0, predicted: true, hidden: new Set() };
const passes = (link) =>
  link.score >= filter.least && !filter.hidden.has(link.relation) && (filter.predicted || !link.predicted);

// Entities that the user chose stay in view; their neighbours come and go with the filters.
const chosen = new Set();
const reached = new Set();
let pinnedLink = null;
const nodes = new vis.DataSet();
const edges = new vis.DataSet();
const network = new vis.Network(byId("canvas"), { nodes, edges }, {
  layout: { randomSeed: 7, improvedLayout: false },
  interaction: { hover: true, selectConnectedEdges: false },
  nodes: {
    shape: "dot",
    borderWidth: 2,
    borderWidthSelected: 3,
    font: { face: FONT, size: 14, color: INK, strokeWidth: 4, strokeColor: "#f7f8fb" },
    labelHighlightBold: false,
  },
  edges: {
    arrows: { to: { enabled: true, scaleFactor: 0.5 } },
    font: { face: FONT, align: "middle", strokeWidth: 0, background: "#f7f8fb" },
    width: 1.3,
    selectionWidth: 1.8,
    labelHighlightBold: false,
  },
  physics: {
    solver: "forceAtlas2Based",
    forceAtlas2Based: { gravitationalConstant: -160, centralGravity: 0.012, springLength: 150, damping: 0.6 },
    stabilization: { iterations: 250, fit: false },
  },
});

function nodeFor(index) {
  const { name, type, degree } = entities[index];
  const background = typeColour(type);
  const marked = { background, border: INK };
  return {
    id: index,
    label: shortened(name, 40).replace(/(.{10,20}) (?=.{6})/u, "$1\n"),
    size: Math.min(22, 7 + 2.5 * Math.log2(1 + degree)),
    color: { background, border: "#fff", highlight: marked, hover: marked },
  };
}

// Links between the same two entities fan out, so that each can be read and clicked.
function edgeFor(link, place, siblings) {
  const bend = (place - (siblings.length - 1) / 2) * (link.from < link.to ? 1 : -1);
  const strong = link.predicted ? GUESS : "#3b5bdb";
  return {
    id: link.id,
    from: link.from,
    to: link.to,
    label: shortened(readable(link.relation), 24),
    dashes: link.predicted && [7, 5],
    color: { color: link.predicted ? GUESS : "#b4bccd", highlight: strong, hover: strong },
    font: { size: 11, color: link.predicted ? GUESS : "#667085" },
    smooth: { enabled: bend !== 0, type: bend > 0 ? "curvedCW" : "curvedCCW", roundness: 0.2 * Math.abs(bend) },
  };
}

// New entities start in distinct places near the one that they came from.
function spiral({ x, y }, turn) {
  const radius = 30 * Math.sqrt(turn);
  return { x: x + radius * Math.cos(2.4 * turn), y: y + radius * Math.sin(2.4 * turn) };
}

const pairOf = (link) => [link.from, link.to].sort().join();

// In a dense graph all links would be a blot. Keep each pair's best, and few that touch no chosen entity.
function legible(between) {
  const pairs = grouped([...between].sort((a, b) => a.id - b.id), (link) => `${pairOf(link)} ${link.predicted}`);
  const best = [...pairs.values()].flatMap((group) => group.slice(0, LINKS_PER_PAIR));
  const isChosen = (link) => chosen.has(link.from) || chosen.has(link.to);
  const aside = best.filter((link) => !isChosen(link)).slice(0, reached.size);
  return [...new Set([...best.filter(isChosen), ...aside, ...between.filter((link) => link === pinnedLink)])];
}

function redraw(origin = { x: 0, y: 0 }) {
  const between = [...reached].flatMap((index) =>
    linksOf[index].filter((link) => link.from === index && reached.has(link.to) && passes(link)));
  const drawn = legible(between);
  const visible = new Set([...chosen, ...drawn.flatMap((link) => [link.from, link.to])]);
  const pairs = grouped(drawn, pairOf);
  const drawnIds = new Set(drawn.map((link) => link.id));
  edges.remove(edges.getIds().filter((id) => !drawnIds.has(id)));
  nodes.remove(nodes.getIds().filter((id) => !visible.has(id)));
  const arrivals = [...visible].filter((index) => !nodes.get(index));
  nodes.add(arrivals.map((index, turn) => ({ ...nodeFor(index), ...spiral(origin, turn + 1) })));
  edges.update([...pairs.values()].flatMap((siblings) => siblings.map(edgeFor)));
  showLegend("legend", [...visible].map((index) => entities[index].type), typeColour);
  const part = `Drawing ${drawn.length} of the ${number(between.length)} links here. Click an entity to list all of its own.`;
  const hint = drawn.length < between.length ? part : HINT;
  byId("hint").textContent = reached.size < MAX_ENTITIES ? hint : "The drawing is full. Click an entity and “Show only this”.";
  if (arrivals.length > 0) {
    byId("canvas").ariaBusy = true;
    network.setOptions({ physics: true });
    network.stabilize();
  }
}

// Relations take turns, so that an entity's first neighbours show its variety.
function undrawnNeighbours(index, wanted = () => true) {
  const open = linksOf[index].filter((link) => passes(link) && wanted(link) && !reached.has(otherEnd(link, index)));
  const groups = grouped(open, (link) => (link.predicted ? null : link.relation + (link.from === index)));
  const turns = [...groups.values()].flatMap((group) => group.map((link, turn) => ({ link, turn })));
  return [...new Set(turns.sort((a, b) => a.turn - b.turn).map(({ link }) => otherEnd(link, index)))];
}

function reachFrom(index) {
  const reach = (neighbours, count) =>
    neighbours.slice(0, Math.max(0, Math.min(count, MAX_ENTITIES - reached.size))).forEach((end) => reached.add(end));
  chosen.add(index);
  reached.add(index);
  reach(undrawnNeighbours(index, (link) => !link.predicted), NEIGHBOURS_AT_ONCE);
  reach(undrawnNeighbours(index, (link) => link.predicted), PREDICTED_AT_ONCE);
}

function expand(index) {
  reachFrom(index);
  redraw(network.getPositions([index])[index]);
  selectEntity(index);
}

function startFrom(index) {
  for (const collection of [chosen, reached, edges, nodes]) collection.clear();
  expand(index);
}

function selectEntity(index) {
  if (nodes.get(index)) network.selectNodes([index], false);
  describeEntity(index);
}

function selectLink(link) {
  if (!edges.get(link.id)) {
    pinnedLink = link;
    reached.add(link.from).add(link.to);
    redraw(Object.values(network.getPositions([link.from, link.to]))[0]);
  }
  if (edges.get(link.id)) network.selectEdges([link.id]);
  describeLink(link);
}

// A lone entity's neighbours read best evenly spaced around it, with those that are linked side by side.
function formRing(centre) {
  const seen = new Set([centre]);
  const visit = (index) => {
    if (seen.has(index)) return;
    seen.add(index);
    network.getConnectedNodes(index).forEach(visit);
  };
  const linkCount = (index) => network.getConnectedNodes(index).length;
  nodes.getIds().sort((a, b) => linkCount(a) - linkCount(b)).forEach(visit);
  const ring = [...seen].slice(1);
  const radius = Math.max(200, 16 * ring.length);
  network.moveNode(centre, 0, 0);
  ring.forEach((index, turn) => {
    const angle = 0.05 + (2 * Math.PI * turn) / ring.length; // vis leaves a level edge unlabelled
    network.moveNode(index, 1.15 * radius * Math.cos(angle), radius * Math.sin(angle));
  });
  const isCramped = ({ from, to, label }) => {
    const [start, end] = [from, to].map((index) => network.getPosition(index));
    return from !== to && Math.hypot(start.x - end.x, start.y - end.y) < 6 * label.length + 60;
  };
  edges.update(edges.get({ filter: isCramped }).map(({ id }) => ({ id, font: { size: 0 } })));
  network.redraw(); // or fitting would use the old places
}

const fit = () => network.fit({ maxZoomLevel: 1.1 });

// A layout that stands still is easier to read, and to click.
network.on("stabilizationIterationsDone", () => {
  network.setOptions({ physics: false });
  if (chosen.size === 1 && nodes.length <= MAX_RING) formRing(...chosen);
  fit();
  byId("canvas").ariaBusy = false;
});
network.on("click", ({ nodes: [node], edges: [edge] }) => {
  if (node !== undefined) selectEntity(node);
  else if (edge !== undefined) describeLink(links[edge]);
});
network.on("doubleClick", ({ nodes: [node] }) => node !== undefined && expand(node));
