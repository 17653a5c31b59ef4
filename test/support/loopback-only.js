// Preloaded into a server that would listen on every interface: it gets a free loopback port, and prints which.
import { Server } from 'node:net';

const listen = Reflect.get(Server.prototype, 'listen');
Server.prototype.listen = function (port, onListening) {
  this.once('listening', () => console.log(`listening ${JSON.stringify(this.address())}`));
  return listen.call(this, Number(port), '127.0.0.1', onListening);
};
