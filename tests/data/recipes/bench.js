// Stands in for a user's Node program. The tests plant a regression by raising CHECKSUM_ROUNDS.
const CHECKSUM_ROUNDS = 1;

let sink = 1;
function receive() { for (let i = 0; i < 2e5; i++) sink = (Math.imul(sink, 31) + i) & 0xffff; }
function parse() { for (let i = 0; i < 2e5; i++) sink = (Math.imul(sink, 33) + i) & 0xffff; }
function validate() { for (let i = 0; i < 2e5; i++) sink = (Math.imul(sink, 35) + i) & 0xffff; }
function checksum() { for (let i = 0; i < 2e5 * CHECKSUM_ROUNDS; i++) sink = (Math.imul(sink, 37) + i) & 0xffff; }
function store() { for (let i = 0; i < 2e5; i++) sink = (Math.imul(sink, 39) + i) & 0xffff; }
function reply() { for (let i = 0; i < 2e5; i++) sink = (Math.imul(sink, 41) + i) & 0xffff; }

for (let request = 0; request < 100; request++) {
  for (const stage of [receive, parse, validate, checksum, store, reply]) stage();
}
