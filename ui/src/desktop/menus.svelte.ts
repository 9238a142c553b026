import { request, type Menu, type MenuEntry } from '../backend';
import { showError } from '../state/view.svelte';
import { t } from '../strings';
import { actions, everyAction, offerOf, type Action, type ActionId } from './actions';
import { onMac } from './shortcuts';

function own(...ids: ActionId[]): MenuEntry[] {
  return ids.map((id) => {
    const { name, keys }: Action = actions[id];
    return { id, label: name, keys: keys ? `CmdOrCtrl+${keys}` : null };
  });
}

const system = (...ids: (keyof typeof t.system)[]) => ids.map((id) => ({ id, label: t.system[id], keys: null }));

function menuBar(): Menu[] {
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

/** Sets the menu bar, and from then on greys the items that do not apply. */
export function showMenus(): void {
  let sending: Promise<unknown> = request({ type: 'set_menus', menus: menuBar() }).catch(showError);
  $effect.root(() => {
    // As text, so that an equal list is not sent again.
    const greyed = $derived(everyAction.flatMap(([id]) => (offerOf(id) ? [] : [id])).join());
    $effect(() => {
      const ids = greyed.split(',');
      sending = sending.then(() => request({ type: 'disable_menu_items', ids })).catch(showError);
    });
  });
}
