// What a complaint, a theme or a segment opens. A segment has for each topic [its figure, elsewhere, differs, reviews].
const SIDES = { lowered: -1, raised: 1 };
const topicOf = (task, kind, number) => listsOf(task)[kind].find((each) => each.number === +number);
const shareTitle = facts.weighting ? `Share (${facts.weighting})` : "Share";
const share = (value) => (value > 0 && value < 0.0005 ? "<0.1%" : `${(100 * value).toFixed(1)}%`);
const meanRating = (task, value) => figure(value, decimals(facts.tasks[task].ratingMean, 3), false);
const sideOf = (kind, here, elsewhere) => ((here > elsewhere) === (kind === "complaint") ? -1 : 1);
const toned = (side, node) => Object.assign(node, { className: `term ${side < 0 ? "down2" : "up2"}` });
const listed = (texts) => texts.flatMap((text, place) => [place > 0 && ", ", isolated(text)]);

const points = (value) => figure(value, facts.places);
const amount = (kind, value) => (kind === "complaint" ? share(value) : points(value));
const interval = ({ cost_low, cost_high }) => `${points(cost_low)} to ${points(cost_high)}`;

const tiles = (figures) => element("dl", { className: "tiles" },
  Object.entries(figures).map(([title, value]) => element("div", {}, element("dt", {}, title), element("dd", {}, value))));

function quoted(found) {
  if (found.length) return found;
  return [paragraph("quiet", passages() ? "This page holds no passages for this." : "This report quotes no reviews.")];
}

function phrasesLine({ phrases, added, n_unlisted }) {
  return paragraph("quiet key", "Found by these words: ", listed(phrases),
    added.length > 0 && ["; and by these, which were added because they are used alike: ", element("span", { className: "added" }, listed(added))],
    n_unlisted > 0 && `; and by ${whole(n_unlisted)} more`, ".");
}

function complaintParts(task, topic) {
  const { found } = topic, theme = listsOf(task).theme.find((each) => each.name === topic.theme);
  return [
    tiles({
      "Reviews": whole(found.reviews), [shareTitle]: share(found.share), "Their rating": meanRating(task, found.rating),
      "Cost": [points(found.cost), " ", element("small", {}, interval(found))],
    }),
    quoted(topicPassages(task, "complaint", topic.number, -1)),
    phrasesLine(topic),
    theme && paragraph("quiet", "It belongs to the theme ", link(["theme", task, theme.number], isolated(theme.name)), "."),
  ];
}

/** With a `word`, only the passages of this side of the theme that say it. */
function themeSide(task, { number, found }, way, word) {
  const side = SIDES[way], words = found[`${way}_by`];
  const [title, reviews, measure] = side < 0 ? ["▼ Complaints", found.complaints, "cost"] : ["▲ Praise", found.praises, "gain"];
  const chips = words.map((each) => Object.assign(toned(side, link(["theme", task, number, way, each], isolated(each))), { ariaCurrent: `${each === word}` }));
  return element("div", { className: side < 0 ? "lowers" : "raises" },
    element("h3", {}, title, " ", element("small", {}, `${count(reviews, "review")} · ${measure} ${points(found[measure])}`, side < 0 && ` (${interval(found)})`)),
    element("div", { className: "terms" }, chips),
    reviews > 0 && quoted(topicPassages(task, "theme", number, side, word)));
}

function themeParts(task, topic) {
  const own = listsOf(task).complaint.filter((each) => each.theme === topic.name);
  return [
    element("div", { className: "pair" }, Object.keys(SIDES).map((way) => themeSide(task, topic, way))),
    own.length > 0 && [element("h3", {}, "Its complaints"), complaintTable(task, own)],
    paragraph("quiet key", `${count(topic.found.reviews, "review")} speak of it, on either side or neither.`),
    phrasesLine(topic),
  ];
}

function complaintTable(task, complaints) {
  return table(["Complaint", "Reviews", shareTitle, "Their rating", "Cost"], complaints.map(({ number, name, found }) => [
    link(["complaint", task, number], isolated(name)), whole(found.reviews), share(found.share), meanRating(task, found.rating),
    [element("b", {}, points(found.cost)), " ", element("small", {}, interval(found))],
  ]));
}

const complaintsView = (task) => ["What to fix", [
  paragraph("quiet", "The costliest first. Cost is how far a complaint lowers the average rating of all reviews; beside it is its 95% interval."),
  complaintTable(task, listsOf(task).complaint),
]];

/** How a topic stands out in a segment, if it does: a change from the periods before comes first. */
function contrastOf(breakdown, segment, kind, number) {
  const change = breakdown.changes.find((each) => each[0] === kind && each[1] === number && each[2] === +segment);
  const [here, elsewhere, differs] = breakdown.segments[segment][kind][number];
  if (change) return { here: change[4], other: change[3], where: "before", side: sideOf(kind, change[4], change[3]), standsOut: true };
  return { here, other: elsewhere, where: "elsewhere", side: sideOf(kind, here, elsewhere), standsOut: differs > 0 };
}

/** Rows of one topic in many segments, or of many topics in one: each is [breakdown, segment, topic, its title, a note]. */
function contrastTable(task, kind, title, rows) {
  const { breakdowns } = listsOf(task), figuresOf = ([place, segment, number]) => breakdowns[place].segments[segment][kind][number];
  const largest = Math.max(...rows.map((row) => Math.abs(figuresOf(row)[0]))) || 1, isComplaint = kind === "complaint";
  const cells = rows.map((row) => {
    const [place, segment, number, name, note] = row, [here, elsewhere, , reviews] = figuresOf(row);
    const { side, standsOut, where } = contrastOf(breakdowns[place], segment, kind, number);
    const opener = link([kind, task, number, "in", place, segment], standsOut && (side < 0 ? "▼ " : "▲ "), isolated(name));
    const bar = element("i", { className: standsOut ? (side < 0 ? "lowers" : "raises") : "" });
    bar.style.width = `${(100 * Math.abs(here)) / largest}%`;
    return [
      [standsOut ? toned(side, opener) : opener, note && [" ", element("span", { className: "quiet size" }, note)], where === "before" && element("small", {}, "changed from before")],
      whole(reviews), [isComplaint && element("span", { className: "track" }, bar), element("b", {}, amount(kind, here))], amount(kind, elsewhere),
    ];
  });
  return table([title, ...(isComplaint ? ["Reviews that make it", shareTitle] : ["Reviews that speak of it", "Impact"]), "Elsewhere"], cells);
}

const worstFirst = (kind, figureOf) => (a, b) => (figureOf(b) - figureOf(a)) * (kind === "complaint" ? 1 : -1);
const CONTRAST_KEY = "▼ and ▲ mark where it is worse or better by more than chance. These are associations, not causes.";

function leftOutSegments({ segments, nSegments }) {
  const nHeld = Object.keys(segments).length;
  return nHeld < nSegments && paragraph("quiet", `This page holds ${whole(nHeld)} of the ${count(nSegments, "segment")}; complaint_segments.csv and segments.csv have them all.`);
}

function comparisonParts(task, kind, { number }) {
  return [paragraph("quiet", kind === "theme" && "Impact is cost and gain together. ", CONTRAST_KEY), listsOf(task).breakdowns.map((breakdown, place) => {
    const { column, segments, isOrdered } = breakdown, rows = Object.keys(segments).map((each) => [place, each, number, segments[each].name, count(segments[each].reviews, "review")]);
    if (!isOrdered) rows.sort(worstFirst(kind, ([, each]) => segments[each][kind][number][0]));
    return [element("h3", {}, "By ", isolated(column)), contrastTable(task, kind, "Segment", rows), leftOutSegments(breakdown)];
  })];
}

function inSegmentParts(task, kind, { number }, place, segment) {
  const breakdown = listsOf(task).breakdowns[place], own = breakdown?.segments[segment];
  if (!own) return [paragraph("", "To stay small, this page leaves this segment out; complaint_segments.csv and segments.csv have it.")];
  const { here, other, where, side, standsOut } = contrastOf(breakdown, segment, kind, number), isComplaint = kind === "complaint";
  const found = topicPassages(task, kind, number, isComplaint ? -1 : side, `${place}/${segment}`);
  return [
    element("h3", {}, isolated(breakdown.column), ": ", link(["segment", task, place, segment], isolated(own.name)), " ", element("small", {}, count(own.reviews, "review"))),
    tiles({
      [isComplaint ? "Reviews that make it" : "Reviews that speak of it"]: whole(own[kind][number][3]),
      [isComplaint ? shareTitle : "Impact"]: standsOut ? toned(side, element("span", {}, amount(kind, here))) : amount(kind, here),
      [where === "before" ? "Before" : "Elsewhere"]: amount(kind, other),
    }),
    !standsOut && paragraph("quiet", "The difference could be chance."),
    found.length || (standsOut && (side < 0 || !isComplaint)) ? quoted(found) : null,
  ];
}

const topicView = (kind) => (task, rest) => {
  const [number, part, ...which] = rest.split("/"), topic = topicOf(task, kind, number);
  if (!topic) return ["Not in this page", [paragraph("", `To stay small, this page leaves this ${kind} out; ${kind}s.csv has it.`)]];
  const tab = (route, title) => Object.assign(link([kind, task, topic.number, ...route], title), { ariaCurrent: `${part === route[0]}` });
  const hasSegments = listsOf(task).breakdowns.length > 0;
  const tabs = (hasSegments || part) && element("div", { className: "tabs" }, tab([], `The whole ${kind}`), hasSegments && tab(["by"], "Compare segments"));
  if (part === "by") return [isolated(topic.name), [tabs, comparisonParts(task, kind, topic)]];
  if (part === "in") return [isolated(topic.name), [tabs, inSegmentParts(task, kind, topic, ...which)]];
  if (Object.hasOwn(SIDES, part)) return [[isolated(topic.name), ": ", isolated(which.join("/"))], [tabs, themeSide(task, topic, part, which.join("/"))]];
  return [isolated(topic.name), [tabs, (kind === "theme" ? themeParts : complaintParts)(task, topic)]];
};

function segmentView(task, rest) {
  const [place, segment] = rest.split("/"), breakdown = listsOf(task).breakdowns[place], own = breakdown?.segments[segment];
  if (!own) return ["Not in this page", [breakdown && leftOutSegments(breakdown)]];
  const tables = Object.entries({ complaint: "Complaint", theme: "Theme" }).map(([kind, title]) => {
    const rows = listsOf(task)[kind].map(({ number, name }) => [place, segment, number, name]);
    return rows.length > 0 && contrastTable(task, kind, title, rows.sort(worstFirst(kind, ([, , number]) => own[kind][number][0])));
  });
  return [[isolated(breakdown.column), ": ", isolated(own.name)], [
    paragraph("quiet", `${count(own.reviews, "review")}, with an average rating of ${meanRating(task, own.rating)}. ${CONTRAST_KEY}`), tables,
  ]];
}

function breakdownView(task, place) {
  const breakdown = listsOf(task).breakdowns[place];
  if (!breakdown) return ["Not in this page", []];
  const entries = Object.entries(breakdown.segments), complaints = listsOf(task).complaint;
  if (!breakdown.isOrdered) entries.sort(([, a], [, b]) => b.reviews - a.reviews);
  const rows = entries.map(([segment, own]) => {
    const commoner = complaints.filter(({ number }) => own.complaint[number][2] && own.complaint[number][0] > own.complaint[number][1]);
    const chips = commoner.map(({ number, name }) => toned(-1, link(["complaint", task, number, "in", place, segment], isolated(name))));
    return [[link(["segment", task, place, segment], isolated(own.name)), element("div", { className: "terms" }, chips)], whole(own.reviews), meanRating(task, own.rating)];
  });
  return [["By ", isolated(breakdown.column)], [table(["Segment, and complaints that are commoner there", "Reviews", "Rating"], rows), leftOutSegments(breakdown)]];
}
