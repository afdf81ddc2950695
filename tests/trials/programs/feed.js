// A news feed: promises, events, generators and the runtime's own modules.

const { createHash } = require("node:crypto");
const { EventEmitter } = require("node:events");

let state = 1;
const roll = (sides) => (state = (state * 48271) % 2147483647) % sides;
const TOPICS = Array.from({ length: 300 }, (_, i) => `topic${(i * 7919).toString(36)}`);

function* posts(count) {
  for (let id = 0; id < count; id++) {
    const words = Array.from({ length: 30 }, () => TOPICS[roll(TOPICS.length)]);
    yield JSON.stringify({ id, link: `https://example.org/${words[0]}?from=${words[1]}`, words, likes: roll(90) });
  }
}

function cleanLink(post) {
  const link = new URL(post.link);
  link.searchParams.delete("from");
  return link.href;
}

function likeness(post, profile) {
  // plant: large
  let score = 0;
  for (const word of new Set(post.words)) score += (profile.get(word) ?? 0) * Math.log(2 + post.likes);
  return score;
}

function summary(post) {
  // plant: medium
  return post.words.slice(0, 12).map((word) => word[0].toUpperCase() + word.slice(1)).join(" ");
}

function keepBest(best, item) {
  // plant: small
  const place = best.findIndex((other) => other.score < item.score);
  best.splice(place < 0 ? best.length : place, 0, item);
  best.length = Math.min(best.length, 20);
}

class Reader extends EventEmitter {
  profile = new Map(TOPICS.map((topic) => [topic, roll(5)]));
  best = [];

  async receive(text) {
    const post = await Promise.resolve(text).then(JSON.parse);
    const tag = createHash("sha1").update(text).digest("hex");
    this.emit("item", { tag, link: cleanLink(post), title: summary(post), score: likeness(post, this.profile) });
  }
}

async function main() {
  const reader = new Reader();
  reader.on("item", (item) => keepBest(reader.best, item));
  for (let page = 0; page < 1400; page++) {
    await Promise.all([...posts(100)].map((text) => reader.receive(text)));
    await new Promise(setImmediate);
  }
  console.log(reader.best.length);
}

main();
