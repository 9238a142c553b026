import type { Menu, MenuEntry } from '../backend';
import { t } from '../strings';
import { actions, type Action, type ActionId } from './actions';
import { onMac } from './shortcuts';

function own(...ids: ActionId[]): MenuEntry[] {
  return ids.map((id) => {
    const { name, keys }: Action = actions[id];
    return { id, label: name, keys: keys ? `CmdOrCtrl+${keys}` : null };
  });
}

const system = (...ids: (keyof typeof t.system)[]) => ids.map((id) => ({ id, label: t.system[id], keys: null }));

export function menuBar(): Menu[] {
  const file = [own('new', 'open', 'tour'), own('export')];
  const pages = own('tools', 'evals', 'permissions');
  const view = {
    label: t.menus.view,
    groups: [own('palette'), own('changes', 'context'), pages, own('zoomIn', 'zoomOut', 'zoomReset')],
  };
  const conversation = {
    label: t.menus.conversation,
    groups: [own('message', 'waiting'), own('search', 'previous', 'next'), own('model'), own('rename', 'delete')],
  };
  if (!onMac) return [{ label: t.menus.file, groups: [...file, own('settings'), own('quit')] }, view, conversation];
  // On macOS the keys for copying and pasting work only through a menu. Elsewhere the webview has them.
  return [
    { label: t.name, groups: [own('settings'), system('hide'), own('quit')] },
    { label: t.menus.file, groups: file },
    { label: t.menus.edit, groups: [system('undo', 'redo'), system('cut', 'copy', 'paste', 'select_all')] },
    view,
    conversation,
    { label: t.menus.window, groups: [system('minimize')] },
  ];
}
