// Marks a school's quizzes: classes, generators, regular expressions and JSON.
"use strict";

let seed = 7;
const roll = (sides) => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 1) % sides;
const WORDS = ["Oxygen", "river  delta", "photo-synthesis", "Magna Carta!", "prime number", "the Baltic Sea"];

class Sheet {
  constructor(text) {
    const { pupil, answers } = JSON.parse(text);
    this.pupil = pupil;
    this.answers = answers;
  }

  *tidied() {
    for (const answer of this.answers) yield answer.toLowerCase().replace(/[^a-z ]+/g, "").replace(/ +/g, " ");
  }
}

function handIn(pupil) {
  const answers = Array.from({ length: 12 }, () => WORDS[roll(WORDS.length)].slice(roll(3)));
  return JSON.stringify({ pupil, answers });
}

function sharedLetters(given, right) {
  const counts = new Uint8Array(27);
  let shared = 0;
  for (let i = 0; i < right.length; i++) counts[right.charCodeAt(i) % 27]++;
  for (let i = 0; i < given.length; i++) if (counts[given.charCodeAt(i) % 27]-- > 0) shared++;
  return shared / right.length;
}

function mark(sheet) {
  // plant: large
  let points = 0;
  let question = 0;
  for (const answer of sheet.tidied()) points += sharedLetters(answer, WORDS[question++ % WORDS.length]);
  return { pupil: sheet.pupil, points };
}

function rank(marks) {
  // plant: small
  return [...marks].sort((a, b) => b.points - a.points).map((one, place) => ({ ...one, place }));
}

function certificates(ranked) {
  // plant: medium
  let text = "";
  for (const { pupil, points, place } of ranked) text += `${String(place + 1).padStart(3)} ${pupil} ${points.toFixed(1)}\n`;
  return text;
}

let printed = 0;
for (let group = 0; group < 4000; group++) {
  const marks = [];
  for (let pupil = 0; pupil < 28; pupil++) marks.push(mark(new Sheet(handIn(`pupil-${group}-${pupil}`))));
  printed += certificates(rank(marks)).length;
}
console.log(printed > 0);
