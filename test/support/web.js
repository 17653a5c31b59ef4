import { once } from 'node:events';
import { createServer } from 'node:http';

/** A site on loopback. A route is `[status, headers, body]`, or a function of the response. Others get a 404. */
export async function startSite(t, routes) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const route = routes[request.url.replace(/\?.*/, '')] ?? [404, {}, 'No such page.'];
    if (typeof route === 'function') route(response, request);
    else response.writeHead(route[0], route[1]).end(route[2]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  return { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}`, requests };
}

export const page = (body, type = 'text/html', headers = {}) => [200, { 'content-type': type, ...headers }, body];
export const redirect = (location, headers = {}) => [302, { location, ...headers }];
