// Reads a text as the model does. It follows text/notices.py, cleaning.py, tokens.py, stream.py and model/explanation.py
// step by step, with their patterns and word lists; the tests compare the two on many phrases.
const MARKS = new Set(rules.marks), NEGATORS = new Set(rules.negators), CONTRASTS = new Set(rules.contrasts);
const SAME_MARKS = new Map(Object.entries(rules.sameMarks));

const notices = once(() => rules.notices.map(([screen, steps]) =>
  [new RegExp(screen, "v"), steps.map(([source, kept]) => [new RegExp(source, "gv"), kept])]));

function dropNotices(text) {
  for (const [screen, steps] of notices()) {
    if (screen.test(text)) text = steps.reduce((left, step) => left.replace(...step), text);
  }
  return text;
}

function clean(text) {
  const { tag, number, looseAddress, entity, apostrophe, invisible, surplusMarks, normalisable, markup, address } = pattern();
  // The pattern lets only letters and digits through to the parser.
  const unescape = (_, name) => new DOMParser().parseFromString(`<p>&${name}`, "text/html").body.textContent;
  return text
    .replace(tag, " ")
    .replace(number, (_, kept) => kept ?? rules.mask)
    .replace(looseAddress, rules.mask)
    .replace(entity, unescape)
    .replace(apostrophe, "'")
    .replace(invisible, "")
    .replace(surplusMarks, "$1")
    .replace(normalisable, (stretch) => stretch.normalize("NFKC"))
    .replace(markup, " ")
    .replace(address, rules.mask);
}

function spell(token) {
  const first = token[0];
  if ("!?.,".includes(first)) return token.startsWith("..") ? "..." : first;
  if (":;=".includes(first) && token.length > 1) return (first === ";" ? ";" : ":") + token.at(-1).toUpperCase();
  if (first >= "ㄱ" && first <= "ㅣ") return token.slice(0, 2);
  return SAME_MARKS.get(token) ?? token.toLowerCase().replaceAll("i\u0307", "i");
}

function fold(spelling) {
  if (/^\p{ASCII}*$/u.test(spelling)) return spelling;
  // JavaScript has no case folding. Cherokee alone folds to capitals.
  const foldCase = (letter) => (/\p{Script=Cherokee}/u.test(letter) ? letter.toUpperCase() : letter.toUpperCase().toLowerCase());
  const letters = Array.from(Array.from(spelling, foldCase).join(""));
  return letters.map((letter) => rules.sameLetters[letter] ?? letter).join("").normalize("NFC");
}

/** The endings that the stemmer changed in the reviews' own words, the longest first. */
const endings = once(() => {
  const changes = new Map();
  for (const [form, stem] of lexicon().forms) {
    let shared = 0;
    while (shared < stem.length && form[shared] === stem[shared]) shared++;
    if (form !== stem) changes.set(`${form.slice(shared)} ${stem.slice(shared)}`, [form.slice(shared), stem.slice(shared)]);
  }
  return [...changes.values()].sort(([a], [b]) => b.length - a.length);
});

/** The page has no stemmer. It knows the stem of each spelling that training saw, and guesses the others. */
function stemOf(spelling, folded) {
  const { forms, wordPlaces, excluded } = lexicon();
  if (!rules.stem || !/^\p{L}/u.test(folded)) return { word: folded };
  if (forms.has(spelling)) return { word: forms.get(spelling) };
  const isKnown = (word) => wordPlaces.has(word) || excluded.some(([, words]) => words.includes(word));
  const guesses = endings()
    .filter(([ending]) => folded.endsWith(ending) && folded.length - ending.length >= 3)
    .map(([ending, replacement]) => folded.slice(0, folded.length - ending.length) + replacement);
  return { word: [folded, ...guesses].find(isKnown) ?? folded, isGuess: true };
}

function tokenise(cleaned) {
  return Array.from(cleaned.matchAll(pattern().token), (match) => {
    const spelling = spell(match[0]), folded = fold(spelling);
    const isMark = MARKS.has(folded), isBreak = folded === rules.mask, isContrast = CONTRASTS.has(folded);
    return {
      ...stemOf(spelling, folded), spelling, isMark, isJoint: match[0] === rules.joint, start: match.index, end: match.index + match[0].length,
      isNegator: NEGATORS.has(folded) || folded.endsWith("n't"),
      endsNegation: isMark || isBreak || isContrast,
      isWord: !isContrast && /^\p{L}/u.test(folded) && [...folded].length <= rules.longestWord,
      counted: !isBreak,
      negated: false,
    };
  });
}

function markNegated(tokens) {
  let reach = 0;
  for (const token of tokens) {
    token.negated = reach > 0 && !token.endsNegation;
    reach = token.isNegator ? rules.negationScope : token.endsNegation ? 0 : reach - 1;
  }
}

function markExcluded(tokens) {
  for (const [onlyNegated, words] of lexicon().excluded) {
    tokens.forEach((token, start) => {
      if ((token.negated || !onlyNegated) && words.every((word, offset) => tokens[start + offset]?.word === word)) {
        for (const each of tokens.slice(start, start + words.length)) Object.assign(each, { counted: false, isExcluded: true });
      }
    });
  }
}

/** By term, the tokens of each of its uses. */
function findTerms(tokens) {
  const { wordPlaces, byKey } = lexicon(), uses = new Map();
  tokens.forEach((token, place) => {
    const next = tokens[place + 1], candidates = token.counted ? [[token]] : [];
    if (rules.pairs && token.counted && next?.counted) candidates.push([token, next]);
    for (const use of candidates) {
      const term = byKey().get(termKey(token.negated, wordPlaces.get(token.word), use[1] ? wordPlaces.get(next.word) : 0, token.column));
      if (term !== undefined) uses.set(term, [...(uses.get(term) ?? []), use]);
    }
  });
  return uses;
}

const listedVotes = once(() => {
  const { foreign, shared, votes } = rules.readability;
  const withVote = (words, vote) => words.split(" ").map((word) => [word, vote]);
  return new Map([...withVote(foreign, votes.foreign), ...withVote(shared, votes.shared)]);
});

function winsVote(words, known, band) {
  const { foreign, votes } = rules.readability;
  if (!foreign || known.length === words.length) return true;
  const cast = words.map((token) => listedVotes().get(fold(token.spelling)) ?? (lexicon().wordPlaces.has(token.word) ? votes.known : 0));
  const unknown = cast.filter((vote) => vote === 0).length;
  return cast.reduce((sum, vote) => sum + vote, 0) + votes.unknown[band] * unknown >= votes.least;
}

function isReadable(tokens, uses) {
  const { shares, leastPart, leastDeviations } = rules.readability;
  const words = tokens.filter((token) => token.counted && token.isWord);
  const known = words.filter((token) => lexicon().wordPlaces.has(token.word));
  const band = Math.min(Math.floor(Math.log2(Math.max(words.length, 1))), shares.length - 1), share = shares[band];
  const expected = words.length * share, deviation = Math.sqrt(expected * (1 - share));
  const holdsWord = [...uses.values()].some(([use]) => use.some((token) => !token.isMark));
  const knowsEnough = known.length >= Math.min(leastPart * expected, expected - leastDeviations * deviation);
  return holdsWord && knowsEnough && winsVote(words, known, band);
}

function alongCurve([scores, ratings], score) {
  const after = scores.findIndex((each) => each > score);
  if (after <= 0) return ratings.at(after);
  const share = (score - scores[after - 1]) / (scores[after] - scores[after - 1]);
  return ratings[after - 1] + share * (ratings[after] - ratings[after - 1]);
}

function onSurface({ scores, intensities, ratings }, score, intensity) {
  return alongCurve([intensities, ratings.map((curve) => alongCurve([scores, curve], score))], intensity);
}

function readTokens(cleaned) {
  const tokens = tokenise(cleaned);
  const isBare = tokens.filter((token) => token.isJoint).length !== rules.columns.length - 1;
  let column = 0;
  for (const token of tokens) token.column = isBare ? BARE : (column += token.isJoint);
  if (rules.negation) markNegated(tokens);
  markExcluded(tokens);
  return rules.punctuation ? tokens : tokens.filter((token) => !token.isMark);
}

function explain(text, task) {
  const { weights, intercept, intensities, intensityIntercept, surface } = facts.tasks[task], cleaned = clean(dropNotices(text)), tokens = readTokens(cleaned);
  const uses = findTerms(tokens);
  // Like the model, this looks only for the pairs that have an intensity, or a weight in some task.
  for (const [term, [use]] of uses) {
    if (use[1] && !intensityGroupOf(term) && !facts.tasks.some((_, each) => groupOf(each, term))) uses.delete(term);
  }
  const length = (column) => tokens.filter((token) => token.counted && token.column === column).length;
  const contributions = Array.from(uses, ([term, each]) => {
    const damped = rules.damping ? 1 + Math.log(each.length) : each.length;
    const value = rules.length_scaling ? damped / Math.sqrt(length(each[0][0].column)) : damped;
    return { term, uses: each, adds: weights[groupOf(task, term)] * value, intensifies: intensities[intensityGroupOf(term)] * value };
  }).sort((a, b) => Math.abs(b.adds) - Math.abs(a.adds));
  const total = contributions.reduce((sum, each) => sum + each.adds, 0);
  const intensity = contributions.reduce((sum, each) => sum + each.intensifies, intensityIntercept);
  return { cleaned, tokens, contributions, total, intensity, rating: onSurface(surface, intercept + total, intensity), readable: isReadable(tokens, uses) };
}
