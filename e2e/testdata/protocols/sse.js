// usage: node sse.js end|exit|forget. /events ticks, /quiet sends only its head, and /once ends at once.
const mode = process.argv[2];
const open = new Set();
const server = require('http').createServer((req, res) => {
  if (!['/events', '/quiet'].includes(req.url)) return res.end('ok\n');
  res.writeHead(200, { 'content-type': 'text/event-stream', connection: 'close' });
  res.flushHeaders();
  const timer = setInterval(() => req.url === '/events' && !res.writableEnded && res.write('data: tick\n\n'), 200);
  open.add(res);
  res.on('close', () => { clearInterval(timer); open.delete(res); });
});
process.on('SIGTERM', () => {
  if (mode === 'exit') process.exit(0); // no last chunk
  server.close();
  if (mode === 'end') for (const res of open) res.end('data: bye\n\n');
});
server.listen(process.env.PORT, '127.0.0.1', () => console.log('listening'));
