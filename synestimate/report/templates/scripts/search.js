// Finding concepts by identifier, or by the words of any one term.

const APOSTROPHES = /['’‘ʼ`´′]/g;

// In a web address, an identifier has an underscore for its colon.
function fold(text) {
  const plain = text.replace(APOSTROPHES, "").replaceAll("_", ":").toLowerCase();
  if (!/[^\0-\x7f]/.test(plain)) return plain;
  return plain.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ß", "ss");
}

// Without its 's, “Alzheimer's” also finds the sources' “Alzheimer”.
function wordsOf(query) {
  const stems = query.replace(APOSTROPHES, "'").replace(/(?<=\p{L})'s(?!\p{L})/giu, "");
  return fold(stems).split(/[\s,"“”\p{Pd}]+/u).filter(Boolean);
}

// One line for the identifier with the label, and one for each term.
function linesOf(concept) {
  return fold(`\n${concept.concept} ${concept.label}\n${concept.terms}\n`);
}

function hasLineWith(lines, words) {
  if (!words.every((word) => lines.includes(word))) return false;
  if (words.length === 1) return true;
  for (let at = lines.indexOf(words[0]); at >= 0; ) {
    const end = lines.indexOf("\n", at);
    const line = lines.slice(lines.lastIndexOf("\n", at), end);
    if (words.every((word) => line.includes(word))) return true;
    at = lines.indexOf(words[0], end);
  }
  return false;
}

function searchFor(query) {
  const words = wordsOf(query);
  const whole = fold(query).replace(/^[\s"“]+|[\s"”]+$/g, "").replace(/\s+/g, " ");
  const [term, identifier] = [`\n${whole}\n`, `\n${whole} `];
  const fits = (text) => words.every((word) => fold(text).includes(word));
  return {
    isEmpty: !words.length,
    matches: (concept) => hasLineWith(concept.lines, words),
    isExact: (concept) =>
      concept.lines.includes(term) ||
      (concept.concept.length === whole.length && concept.lines.startsWith(identifier)),
    // The term that matched, where the label does not show why the concept is listed.
    otherTerm(concept) {
      if (fits(`${concept.concept} ${concept.label}`)) return undefined;
      return concept.terms.split("\n").filter(fits).sort((a, b) => a.length - b.length)[0];
    },
  };
}
