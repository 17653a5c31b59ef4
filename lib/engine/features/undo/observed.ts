// Whose doing the changes are that a far side's snapshots have shown.
import { type Checkpoint, type Edit, overlap, type Step } from '../../store/checkpoints/journal.js';
import type { CheckpointStore } from '../../store/checkpoints/store.js';

/** `absorbed` are the tools' edits that such a change includes. */
export function attributeObserved(store: CheckpointStore, checkpoints: Checkpoint[]) {
  const doubts = new Map<Step, 'author' | 'origin'>();
  const absorbed = new Set<Step>();
  const observed = editsOf(checkpoints).filter((edit) => edit.observed);
  if (observed.length === 0) return { doubts, absorbed };
  const others = store.list().filter(({ id }) => !checkpoints.some((own) => own.id === id));
  const [ours, theirs] = [byPath(editsOf(checkpoints)), byPath(editsOf(others))];
  // What these have changed is not on record yet.
  const running = others.flatMap((other) => {
    const open = other.steps.filter((step) => step.kind === 'gap' && !step.names && step.end === undefined);
    return open.length > 0 && store.isGoingOn(other) ? open : [];
  });
  for (const edit of observed) {
    const isDuring = (other: Edit) => overlap(edit, { ...other, end: other.end ?? other.at });
    const isContested = theirs.get(edit.path)?.some(isDuring) || running.some((step) => overlap(edit, step));
    const during = ours.get(edit.path)?.filter((other) => !other.observed && isDuring(other)) ?? [];
    const isExplained = during.at(0)?.from?.hash === edit.from?.hash && during.at(-1)?.to?.hash === edit.to?.hash;
    if (during.length > 0 && isExplained) absorbed.add(edit);
    else if (isContested || edit.observed === 'loose') doubts.set(edit, 'author');
    else if (edit.observed === 'arrival') doubts.set(edit, 'origin');
    else for (const other of during) absorbed.add(other);
  }
  return { doubts, absorbed };
}

const editsOf = (checkpoints: Checkpoint[]) =>
  checkpoints.flatMap(({ steps }) => steps.filter((step) => step.kind === 'edit'));

function byPath(edits: Edit[]): Map<string, Edit[]> {
  const groups = new Map<string, Edit[]>();
  for (const edit of edits.toSorted((a, b) => a.at - b.at))
    groups.set(edit.path, [...(groups.get(edit.path) ?? []), edit]);
  return groups;
}
