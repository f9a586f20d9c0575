// What each link opens. A view takes a task and the rest of its link, and gives a title and the parts below it.
const LIST_KEY = "Effect is the rating points that one use adds to a typical review. “Chance it holds” is the chance that a model of as many new reviews would push the term the same way.";
const termsOfLabels = (labels) => labels.map((label) => lexicon().byLabel().get(label)).filter((term) => term !== undefined);

function twinsPart(task, terms) {
  const twins = [...new Set(terms.flatMap(twinsOf))].filter((each) => !terms.includes(each) && reviewsOf(task, each));
  return twins.length > 0 && element("div", { className: "twins" }, element("h3", {}, "The same words in other columns"), termTable(task, commonestFirst(task, twins)));
}

function termView(task, label) {
  const [term] = termsOfLabels([label]);
  if (term === undefined) return [isolated(label), [leftOutNotice(true) || paragraph("", "The model has no such term.")]];
  const group = groupOf(task, term), phrase = phraseOf(task, label), { sets } = listsOf(task);
  const intensity = facts.tasks[task].intensities[intensityGroupOf(term)];
  const set = sets.findIndex((each) => each.terms.length > 1 && each.terms.includes(label));
  const rows = facts.tasks.map(({ name }, each) => [
    [facts.tasks.length > 1 ? isolated(name) : chip(each, term), originOf(each, term) && element("small", {}, originOf(each, term))],
    ...termFigures(each, term),
  ]);
  return [wording(term), [
    table([facts.tasks.length > 1 ? "Task" : "Term", ...TERM_TITLES], rows),
    paragraph("key", facts.tasks.length > 1 && ["For ", isolated(facts.tasks[task].name), ": "],
      phrase && ["It stands most often in “", link(["search", task, phrase], isolated(phrase)), "”. "],
      "In ", link(["group", task, "groups", group], group ? `group ${group} of ${facts.tasks[task].weights.length - 1}` : "the neutral group"),
      set >= 0 && [", and in the synonym set ", link(["set", task, set], isolated(sets[set].name))], ".",
      intensity !== 0 && ` Its intensity is ${figure(intensity, placesFor(facts.tasks[task].intensities))}: it goes with ${intensity > 0 ? "extreme" : "middling"} ratings.`),
    twinsPart(task, [term]),
    termPassages(task, term),
    paragraph("quiet key", LIST_KEY),
  ]];
}

function groupView(task, rest) {
  const [method, number] = rest.split("/"), { terms, columns } = lexicon(), isOwn = method === "groups";
  const members = commonestFirst(task, terms.filter((term) => columns[method + task][term] === +number));
  const held = members.filter((term) => reviewsOf(task, term)), lacking = members.filter((term) => !reviewsOf(task, term));
  const list = (items) => (isOwn ? termTable(task, items)
    : longTable(["Term", "Reviews", "Effect in this model"], items, (term) => [termCell(task, term), ...termFigures(task, term).slice(0, 2)]));
  const title = !isOwn ? `A group of ${method.toUpperCase()}` : +number ? `Group ${number}` : "Neutral terms";
  const others = lacking.length > 0 && (+number
    ? element("details", { open: !held.length }, element("summary", {}, `${count(lacking.length, "borrowed term")}: no rated review here holds them, so they are no findings.`), list(lacking))
    : paragraph("quiet", `${count(lacking.length, "more term")} stand only in other reviews.`));
  return [title, [
    held.length > 0 && paragraph("quiet", `${count(held.length, "term")}, the commonest first. ${LIST_KEY}`),
    leftOutNotice(!isOwn || !+number), others, ...(held.length ? list(held) : []),
  ]];
}

function setView(task, number) {
  const set = listsOf(task).sets[number];
  if (!set) return ["Synonym set", [paragraph("", "To stay small, this page leaves this set out; synonyms.csv has it.")]];
  const terms = commonestFirst(task, termsOfLabels(set.terms).filter((term) => reviewsOf(task, term)));
  const quotes = terms.slice(0, PASSAGES_FOUND).flatMap((term) => termPassages(task, term, Math.ceil(PASSAGES_FOUND / terms.length)));
  return [["Synonyms of ", isolated(set.name)], [
    paragraph("", `${count(set.reviews, "review")} hold one of these terms. On average, one use adds `,
      element("b", {}, figure(set.effect, placesFor(facts.tasks[task].effects.flat()))), " rating points, counting the pairs that come with it.",
      !set.steady && " There is too little evidence to call this set steady."),
    leftOutNotice(false), termTable(task, terms), paragraph("quiet key", LIST_KEY), quotes,
  ]];
}

function setsView(task) {
  const { sets, nSets } = listsOf(task), places = placesFor(facts.tasks[task].effects.flat());
  const cells = ([number, { name, terms, reviews, effect, steady }]) => [
    [link(["set", task, number], isolated(name)), !steady && element("small", {}, "not steady")],
    whole(terms.length), whole(reviews), figure(effect, places),
  ];
  return ["Synonym sets", [
    paragraph("quiet", "The commonest first. Reviews are those that hold any of a set's terms.", sets.length < nSets && ` This page holds ${whole(sets.length)} of the ${whole(nSets)}; see synonyms.csv for more.`),
    ...longTable(["Set", "Terms", "Reviews", "Effect"], [...sets.entries()].sort(([, a], [, b]) => b.reviews - a.reviews), cells),
  ]];
}

const matchesView = (task, text) => [["Terms that hold ", isolated(text)], [leftOutNotice(true), ...termTable(task, relatedTerms(task, text))]];
