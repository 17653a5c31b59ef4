import { existsSync, type FSWatcher, readdirSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../../config/home.js';
import { JsonFile } from '../../store/json-file.js';
import { type Card, Cards, Mistake, settle } from './cards.js';

const DEFAULT = 'default';
const SLUG = /^[a-z0-9][a-z0-9_-]{0,39}$/;

type Warn = (message: string) => void;

/** One file, changed only under its lock. */
export class Board {
  readonly path: string;
  private readonly file: JsonFile<{ cards: Card[] }>;

  constructor(
    private readonly folder: string,
    readonly slug: string,
    warn: Warn,
  ) {
    this.path = join(folder, 'boards', `${slug}.json`);
    this.file = new JsonFile(this.path, { version: 1, schema: Cards, empty: () => ({ cards: [] }) }, warn);
  }

  read(): Card[] {
    return settle(this.file.read().cards);
  }

  /** If `change` throws, nothing is written. */
  update<Outcome>(change: (cards: Card[]) => Outcome): Promise<Outcome> {
    return this.file.update(({ cards }) => {
      const outcome = change(settle(cards));
      settle(cards);
      return outcome;
    });
  }

  /** Tells of each change, by any process. */
  watch(onChange: () => void): FSWatcher {
    return watch(dirname(this.path), (_, file) => file === basename(this.path) && onChange()).on('error', onChange);
  }

  /** Ids start again on a board whose damaged file was set aside, so the time tells their logs apart. */
  logPath({ id, created_at }: Card): string {
    return join(this.folder, 'logs', `${this.slug}-${id}-${created_at}.log`);
  }
}

/** All profiles share the boards, so they are kept in the default profile's home. */
export class Boards {
  private readonly folder: string;
  private readonly choice: JsonFile<{ board: string }>;

  constructor(
    { root, profile }: Home,
    private readonly warn: Warn,
  ) {
    this.folder = join(profile === DEFAULT ? root : dirname(dirname(root)), 'tui', 'kanban');
    const format = { version: 1, schema: z.object({ board: z.string() }), empty: () => ({ board: DEFAULT }) };
    this.choice = new JsonFile(join(this.folder, 'current.json'), format, warn);
  }

  get slugs(): string[] {
    const folder = join(this.folder, 'boards');
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
    return [...new Set([DEFAULT, ...names.map((name) => name.slice(0, -'.json'.length)).sort()])];
  }

  get current(): string {
    const { board } = this.choice.read();
    return this.slugs.includes(board) ? board : DEFAULT;
  }

  open(slug = this.current): Board {
    if (!this.slugs.includes(slug))
      throw new Mistake(`There is no board "${slug}"; the boards are ${this.slugs.join(', ')}.`);
    return new Board(this.folder, slug, this.warn);
  }

  async create(slug: string): Promise<void> {
    if (!SLUG.test(slug)) throw new Mistake("A board's name has up to 40 small letters, digits, - and _.");
    if (this.slugs.includes(slug)) throw new Mistake(`The board ${slug} exists already.`);
    await new Board(this.folder, slug, this.warn).update(() => {});
  }

  async switchTo(slug: string): Promise<void> {
    this.open(slug);
    await this.choice.update((choice) => void (choice.board = slug));
  }
}
