// usage: node unix.js SOCKET drain|exit|forget. /N answers after N ms.
const [socket, mode] = process.argv.slice(2);
let stopping = false;
const server = require('http').createServer({ keepAliveTimeout: 60000 }, (req, res) => setTimeout(() => {
  if (stopping) res.setHeader('connection', 'close');
  res.end('done\n');
}, Number(req.url.slice(1))));
process.on('SIGTERM', () => {
  stopping = true;
  if (mode === 'exit') process.exit(0);
  if (mode === 'drain') server.close();
  else require('net').Server.prototype.close.call(server); // leaves idle connections open
});
server.listen(socket);
