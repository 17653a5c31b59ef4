import { explainingFailure } from './arguments.js';
import { planRestore, restore, tellModel } from './restore.js';

export const redo = explainingFailure('redo', async (call) => {
  const { session, signal, args } = call;
  const store = await session.checkpoints.store(signal);
  const own = store.list().filter((checkpoint) => checkpoint.session === session.id);
  const last = own.find(({ id, isUndo }) => isUndo && !own.some(({ redoes }) => redoes === id));
  if (!last) return 'This session has no /undo or /rollback to reverse.';
  const plan = await planRestore(store, [last], signal);
  const { isDone, report } = await restore(call, store, plan, {
    label: '/redo',
    title: 'Redo',
    question: `Bring back the files as they were before "${last.label}"?`,
    yes: args.yes ?? false,
    oldest: last,
    isRedo: true,
  });
  if (isDone) tellModel(call, store, plan);
  return report;
});
