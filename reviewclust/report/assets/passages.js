// Passages, as search/passages.py packs them, with the words that matter marked.
const passages = once(() => readJson("passages"));
const PASSAGES_FOUND = 10;
const filler = once(() => new Set(passages().filler));
const wordSegmenter = once(() => new Intl.Segmenter(undefined, { granularity: "word" }));

/** Each use of a phrase, as its tokens. */
function usesOf(tokens, phrase, key) {
  const startsAt = (start) => phrase.every((word, offset) => tokens[start + offset]?.[key] === word);
  return tokens.flatMap((_, start) => (startsAt(start) ? [tokens.slice(start, start + phrase.length)] : []));
}

/** Where tokens are syllables, a mark is widened to the whole words that it touches. */
function spanOf(text, use) {
  const [first, last] = [use[0], use.at(-1)];
  if (!isUnspaced(first.spelling) && !isUnspaced(last.spelling)) return [first.start, last.end];
  const words = wordSegmenter().segment(text), lastWord = words.containing(last.end - 1);
  return [Math.min(words.containing(first.start).index, first.start), Math.max(lastWord.index + lastWord.segment.length, last.end)];
}

/** `marks` are pairs of a use and its tone. Of two that overlap, the first colours both. */
function markedText(text, marks) {
  const tones = new Array(text.length).fill(""), pieces = [];
  for (const [use, tone] of marks) {
    const [start, end] = spanOf(text, use), earlier = tones.slice(start, end).find(Boolean);
    if (!earlier || earlier[0] === tone[0]) tones.fill(earlier ?? tone, start, end);
  }
  for (let start = 0, end = 1; start < text.length; end++) {
    if (tones[end] === tones[start]) continue;
    pieces.push(tones[start] ? element("mark", { className: tones[start] }, text.slice(start, end)) : text.slice(start, end));
    start = end;
  }
  return element("span", { dir: "auto" }, pieces);
}

const quotation = (text, rating, marks, ...labels) =>
  element("blockquote", {}, element("span", { className: "rating" }, `rated ${rating}`, labels.filter(Boolean).map((each) => [" · ", isolated(each)])), " ", markedText(text, marks));

/** Of a topic on one side (-1 or 1); `which` narrows it to a word or a segment. */
function topicPassages(task, kind, number, side, which = "") {
  return (passages()?.lists[[task, kind, number, side, which].join("/")] ?? []).map(([text, rating, column, ...phrases]) => {
    const tokens = tokenise(text), uses = phrases.flatMap((phrase) => usesOf(tokens, phrase.split(" "), "spelling"));
    return quotation(text, rating, uses.map((use) => [use, side < 0 ? "down3" : "up3"]), rules.columns[column]);
  });
}

const foldedSentences = once(() => passages().sentences.map(([text]) => roughly(text)));
const roughly = (text) => text.toUpperCase().toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("ı", "i");

/** Sentences with these words in a row, in the task's own reviews first. `accepts` may refuse a use. */
function sentencesWith(task, words, tone, most, accepts = () => true) {
  if (!passages() || words.every((word) => filler().has(word))) return [];
  // Reading a sentence is slow, so a glance rules out most. A stem may end otherwise than its words.
  const glances = words.filter((word) => !MARKS.has(word)).map((word) => roughly(rules.stem && word.length > 3 ? word.slice(0, -1) : word));
  const likely = passages().sentences.filter((_, place) => glances.every((each) => foldedSentences()[place].includes(each)));
  const found = [];
  for (const [text, rating, owner, column] of likely.sort((a, b) => (b[2] === task) - (a[2] === task))) {
    const uses = usesOf(readTokens(text), words, "word").filter((use) => accepts(use, column));
    const labels = [owner !== task && facts.tasks[owner].name, rules.columns[column]];
    if (uses.length && found.push(quotation(text, rating, uses.map((use) => [use, tone || "plain"]), ...labels)) === most) break;
  }
  return found;
}

function termPassages(task, term, most = PASSAGES_FOUND) {
  const { words, columns } = lexicon(), own = [columns.first[term], columns.second[term]].filter(Boolean).map((word) => words[word]);
  const opensSentence = own.length > 1 && rules.fullStops.includes(own[0]); // as ". however" does
  const accepts = ([first], column) => column === columnOf(term) && (opensSentence ? first.start === 0 : first.negated === !!columns.negated[term]);
  return sentencesWith(task, own.slice(+opensSentence), toneOf(task, term), most, accepts);
}

/** Most words of a large model have some weight, so only the strongest few are marked. */
function markMiss(node) {
  const task = +node.dataset.miss, cells = node.querySelectorAll("[dir]");
  const strength = ({ term }) => Math.abs(facts.tasks[task].weights[groupOf(task, term)]);
  cells.forEach((cell) => {
    const alone = Array.from(cells, (each) => (each === cell ? cell.textContent : "")).join(rules.joint);
    const { cleaned, tokens, contributions } = explain(alone, task);
    const marks = contributions.filter(strength).sort((a, b) => strength(b) - strength(a))
      .flatMap(({ term, uses }) => uses.map((use) => [use, toneOf(task, term)]));
    cell.replaceWith(markedText(cleaned.replaceAll(rules.joint, " "), marks.slice(0, Math.ceil(tokens.length / 7))));
  });
}
