// usage: node headers.js drain|exit. Every path needs a token, and /orders a POST with its body.
let stopping = false;
const server = require('http').createServer(async (req, res) => {
  let body = '';
  for await (const part of req) body += part;
  if (req.headers['x-token'] !== 'letmein') res.statusCode = 401;
  else if (req.url === '/orders' && (req.method !== 'POST' || body !== '{"item": 7}')) res.statusCode = 400;
  console.log(`${req.method} ${req.url} ${res.statusCode}`);
  setTimeout(() => {
    if (stopping) res.setHeader('connection', 'close');
    res.end();
  }, 100);
});
process.on('SIGTERM', () => {
  stopping = true;
  if (process.argv[2] === 'exit') process.exit(0);
  server.close();
});
server.listen(process.env.PORT, '127.0.0.1');
