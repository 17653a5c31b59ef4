// What the model SDKs use of two of Node's fetch classes. The published stand-ins name Node's own, and so load it.

export class Headers extends Map {
  constructor(given = []) {
    super();
    for (const [name, value] of Symbol.iterator in given ? given : Object.entries(given)) this.append(name, value);
  }

  get(name) {
    return super.get(name.toLowerCase()) ?? null;
  }

  has(name) {
    return super.has(name.toLowerCase());
  }

  set(name, value) {
    return super.set(name.toLowerCase(), String(value));
  }

  append(name, value) {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }

  delete(name) {
    return super.delete(name.toLowerCase());
  }
}

/** Only ever asked whether a body is one. */
export class FormData {}
