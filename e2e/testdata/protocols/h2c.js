// usage: node h2c.js goaway|refuse|listen|exit|forget. HTTP/2 only; /N answers after N ms.
const http2 = require('http2');
const mode = process.argv[2];
const sessions = new Set();
const server = http2.createServer();
let refusing = false;
server.on('session', session => sessions.add(session));
server.on('stream', (stream, headers) => {
  stream.on('error', () => {});
  if (refusing) return stream.close(http2.constants.NGHTTP2_REFUSED_STREAM);
  setTimeout(() => {
    if (stream.destroyed) return;
    stream.respond({ ':status': 200 });
    stream.end('done\n');
  }, Number(headers[':path'].slice(1)));
});
process.on('SIGTERM', () => {
  if (mode === 'exit') process.exit(0); // no GOAWAY
  refusing = mode === 'refuse' || mode === 'listen';
  if (mode === 'listen') return setTimeout(() => process.exit(0), 1000);
  require('net').Server.prototype.close.call(server); // only the listener, in every version of Node
  if (mode !== 'forget') setTimeout(() => sessions.forEach(session => session.close()), refusing ? 500 : 0);
});
server.listen(process.env.PORT, '127.0.0.1', () => console.log('listening'));
