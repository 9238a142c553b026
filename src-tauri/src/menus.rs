//! The menu bar, built from the page's own commands and words.

use belay_protocol::{Menu, MenuEntry};
use tauri::menu::{MenuBuilder, MenuItem, MenuItemKind, SubmenuBuilder};
use tauri::{AppHandle, Wry};

type Builder<'a> = SubmenuBuilder<'a, Wry, AppHandle>;

pub fn set(app: &AppHandle, menus: &[Menu]) -> tauri::Result<()> {
    let mut bar = MenuBuilder::new(app);
    for Menu { label, groups } in menus {
        let mut menu = SubmenuBuilder::new(app, label);
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                menu = menu.separator();
            }
            menu = group.iter().try_fold(menu, |menu, entry| add(app, menu, entry))?;
        }
        bar = bar.item(&menu.build()?);
    }
    app.set_menu(bar.build()?).map(drop)
}

pub fn disable(app: &AppHandle, ids: &[String]) -> tauri::Result<()> {
    let Some(bar) = app.menu() else { return Ok(()) };
    for menu in bar.items()?.iter().filter_map(MenuItemKind::as_submenu) {
        for item in menu.items()?.iter().filter_map(MenuItemKind::as_menuitem) {
            item.set_enabled(!ids.contains(&item.id().0))?;
        }
    }
    Ok(())
}

fn add<'a>(app: &AppHandle, menu: Builder<'a>, entry: &MenuEntry) -> tauri::Result<Builder<'a>> {
    let MenuEntry { id, label, keys } = entry;
    Ok(match id.as_str() {
        "undo" => menu.undo_with_text(label),
        "redo" => menu.redo_with_text(label),
        "cut" => menu.cut_with_text(label),
        "copy" => menu.copy_with_text(label),
        "paste" => menu.paste_with_text(label),
        "select_all" => menu.select_all_with_text(label),
        "hide" => menu.hide_with_text(label),
        "minimize" => menu.minimize_with_text(label),
        _ => menu.item(&MenuItem::with_id(app, id, label, true, keys.as_ref())?),
    })
}
