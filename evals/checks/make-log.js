// Writes logs/app.log: one day of ordinary traffic, the same every time, with the named incident in it.
import { mkdirSync, writeFileSync } from 'node:fs';

const DAY = Date.UTC(2026, 2, 9);
const PATHS = ['/cart', '/checkout', '/products', '/search', '/account'];
const KEYS = ['k-104', 'k-117', 'k-171', 'k-230', 'k-305'];

let seed = 7;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const at = (hour, minute, second = 0) => hour * 3600 + minute * 60 + second;
const lines = [];
const log = (second, level, text) => lines.push([second, `${level} ${text}`]);

function request(second, { path = PATHS[below(5)], key = KEYS[below(5)], status = 200, ms = 20 + below(160) } = {}) {
  log(second, status < 500 ? 'INFO' : 'ERROR', `http path=${path} key=${key} status=${status} ms=${ms}`);
}

function repeat(times, action) {
  for (let index = 0; index < times; index++) action(index);
}

const incidents = {
  outage() {
    log(at(9, 30), 'INFO', 'config reloaded change=CHG-2201 cache.size_mb=256');
    log(at(14, 2), 'INFO', 'config reloaded change=CHG-2207 db.pool_size=4');
    log(at(14, 6), 'INFO', 'config reloaded change=CHG-2208 log.level=info');
    repeat(900, (index) => {
      log(at(14, 7, index), 'WARN', `db no free connection waiting=${5 + below(60)}`);
      request(at(14, 7, index), { status: 503, ms: 5000 });
    });
    log(at(14, 22), 'INFO', 'config reloaded change=CHG-2209 db.pool_size=40');
  },
  charges() {
    repeat(3000, (index) => {
      const [second, order] = [index * 28, `order=O-${41000 + index}`];
      if (index % 97 === 11) log(second, 'WARN', `payment ${order} result=declined`);
      log(second + 3, 'INFO', `payment ${order} result=captured cents=${index === 1733 ? 8450 : 500 + below(9000)}`);
      if (index === 1733) log(second + 1900, 'INFO', `payment ${order} result=captured cents=8450`);
    });
  },
  latency() {
    repeat(3, (index) => request(at(3, index), { path: '/checkout', ms: 29000 }));
    repeat(700, (index) => request(index * 120, { path: '/search', ms: 1100 + below(700) }));
  },
  memory() {
    const jobs = ['thumbnails', 'reindex', 'newsletter', 'sitemap'];
    let heap = 300;
    repeat(200, (index) => {
      const job = jobs[below(4)];
      log(index * 400, 'INFO', `job start name=${job} heap_mb=${heap}`);
      const peak = heap + (job === 'reindex' ? 700 : 40);
      heap += job === 'sitemap' ? 25 : 0;
      log(index * 400 + 60, 'INFO', `job end name=${job} peak_mb=${peak} heap_mb=${heap}`);
    });
    log(at(22, 20), 'ERROR', 'out of memory while running name=reindex');
  },
  throttling() {
    repeat(900, (index) => request(at(4, 0, index * 3), { key: 'k-230', status: 429 }));
    repeat(260, (index) => request(at(18, 10, index * 5), { key: 'k-171', status: 429 }));
    repeat(140, (index) => request(at(18, 0, index * 20), { key: 'k-117', status: 429 }));
  },
};

repeat(20000, () => request(below(86400)));
repeat(150, () => log(below(86400), 'ERROR', 'mailer could not reach relay, will retry'));
incidents[process.argv[2]]();
lines.sort(([a], [b]) => a - b);
mkdirSync('logs', { recursive: true });
const stamped = lines.map(([second, text]) => `${new Date(DAY + second * 1000).toISOString().slice(0, 19)}Z ${text}\n`);
writeFileSync('logs/app.log', stamped.join(''));
