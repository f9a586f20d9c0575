// The terms, as search/lexicon.py packs them. A term is its place in the columns; words count from 1.
const rules = facts.rules;
const pattern = once(() =>
  Object.fromEntries(Object.entries(rules.patterns).map(([name, source]) => [name, new RegExp(source, "gv")])));
const isUnspaced = (word) => word >= "\u0e00" && word.search(pattern().syllable) === 0;
const termKey = (negated, first, second, column) => `${+negated} ${first} ${second} ${column}`;
const BARE = -1; // the column of a text that comes in one piece

function decodeColumn([width, base64]) {
  const binary = atob(base64), bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[width](bytes.buffer);
}

const lexicon = once(() => {
  const packed = readJson("lexicon"), words = ["", ...packed.words];
  const columns = Object.fromEntries(Object.entries(packed.columns).map(([name, each]) => [name, decodeColumn(each)]));
  const spellings = words.map((word, place) => packed.spellings[place] ?? word), unspaced = words.map(isUnspaced);
  const terms = Array.from(columns.first.keys());
  const texts = terms.map((term) => {
    const first = columns.first[term], second = columns.second[term];
    const space = second && !(unspaced[first] && unspaced[second]) ? " " : "";
    return spellings[first] + space + spellings[second];
  });
  const suffix = (term) => (columns.textColumn ? ` [${rules.columns[columns.textColumn[term]]}]` : "");
  const labels = texts.map((text, term) => (columns.negated[term] ? rules.negationPrefix : "") + text + suffix(term));
  const keyOf = (term, column) => termKey(columns.negated[term], columns.first[term], columns.second[term], column);
  const readIn = (term) => (!columns.textColumn ? [BARE] : [columns.textColumn[term], ...(columns.inBareText[term] ? [BARE] : [])]);
  return {
    ...packed, words, columns, terms, texts, labels, keyOf,
    forms: new Map(Object.entries(packed.forms)),
    wordPlaces: new Map(words.map((word, place) => [word, place])),
    byKey: once(() => new Map(terms.flatMap((term) => readIn(term).map((column) => [keyOf(term, column), term])))),
    byLabel: once(() => new Map(labels.map((label, term) => [label, term]))),
  };
});

const groupOf = (task, term) => lexicon().columns[`groups${task}`][term];
const columnOf = (term) => lexicon().columns.textColumn?.[term] ?? 0;
/** The terms of the same words in the other text columns. */
const twinsOf = (term) => rules.columns.map((_, column) => lexicon().byKey().get(lexicon().keyOf(term, column))).filter((each) => each !== undefined && each !== term);
const intensityGroupOf = (term) => lexicon().columns.intensities[term];
const reviewsOf = (task, term) => lexicon().columns[`reviews${task}`][term];
const steadinessOf = (task, term) => lexicon().columns[`steadiness${task}`][term] / 100;
