<script lang="ts">
  import { tick } from 'svelte';
  import type { Conversation, Project } from '../backend';
  import Icon from '../controls/Icon.svelte';
  import IconButton from '../controls/IconButton.svelte';
  import Menu from '../controls/Menu.svelte';
  import { app } from '../state/app.svelte';
  import { view } from '../state/view.svelte';
  import { t } from '../strings';
  import { byDay } from './days';

  const { project }: { project: Project } = $props();

  const SHOWN_AT_ONCE = 60;
  let shown = $state(SHOWN_AT_ONCE);

  const folders = $derived([
    ...(app.overview?.recent ?? []).map(({ name, path }) => ({
      name,
      hint: path,
      checked: path === project.path,
      choose: () => app.openFolder(path),
    })),
    { name: t.welcome.open, choose: () => app.pickFolder() },
    { name: t.welcome.tour, choose: () => app.startTour() },
  ]);

  async function show(conversation: Conversation | null) {
    app.show(conversation);
    await tick();
    view.messageBox?.focus();
  }

  function askToDelete(id: number, title: string) {
    view.confirm({ ...t.deleting, hint: t.deleting.hint(title), confirm: () => app.delete(id) });
  }
</script>

<nav aria-label={t.sidebar.label}>
  <div class="project row">
    <Menu label={t.sidebar.switch(project.name)} items={folders} class="row">
      <strong class="clip">{project.name}</strong>
    </Menu>
    {#if project.branch}<code class="clip muted" title={t.sidebar.branch(project.branch)}>{project.branch}</code>{/if}
  </div>
  <button class="item row" onclick={() => show(null)}><Icon name="plus" />{t.sidebar.new}</button>

  <section aria-label={t.sidebar.conversations}>
    {#each byDay(app.conversations.slice(0, shown)) as [day, conversations] (day)}
      <h2>{day}</h2>
      {#each conversations as conversation (conversation.id)}
        {const title = $derived(conversation.title || t.sidebar.new)}
        {const activity = $derived(conversation.activity.type)}
        <div class="conversation">
          <button
            class="item row"
            aria-current={view.page === 'conversation' && app.transcript?.id === conversation.id}
            {title}
            onclick={() => show(conversation)}
          >
            <span class="clip grow">{title}</span>
            {#if activity !== 'idle'}<span class="dot {activity}" role="img" aria-label={t.activity[activity]}
              ></span>{/if}
          </button>
          <span class="delete">
            <IconButton
              icon="trash"
              label={t.sidebar.delete(title)}
              onclick={() => askToDelete(conversation.id, title)}
            />
          </span>
        </div>
      {/each}
    {:else}
      <p><small>{t.sidebar.none}</small></p>
    {/each}
    {#if app.conversations.length > shown}
      <button class="item muted" onclick={() => (shown += SHOWN_AT_ONCE)}>{t.sidebar.older}</button>
    {/if}
  </section>

  {#each ['tools', 'permissions', 'settings'] as const as page (page)}
    <button class="item" aria-current={view.page === page} onclick={() => view.go(page)}>{t.pages[page]}</button>
  {/each}
</nav>

<style>
  nav {
    display: flex;
    flex-direction: column;
    height: 100%;
    padding: 0 8px 10px;
    border-right: 1px solid var(--line);
    background: var(--side);
  }
  .project {
    flex: none;
    justify-content: space-between;
    height: 45px;
    padding-inline: 10px;
    font-size: 15px;
  }
  .project code {
    flex-shrink: 3;
    font-size: 12px;
  }
  section {
    flex: 1;
    margin-block: 4px;
    overflow-y: auto;
  }
  h2,
  p {
    padding: 14px 10px 4px;
    color: var(--muted);
    font-size: 11.5px;
    font-weight: 500;
  }
  p {
    font-weight: 400;
  }
  .item {
    flex: none;
    width: 100%;
    height: 32px;
    padding-inline: 9px;
    border: 1px solid transparent;
    border-radius: 7px;
    outline-offset: -2px;
  }
  .item:hover {
    background: var(--hover);
  }
  .item[aria-current='true'] {
    border-color: var(--line);
    background: var(--surface);
  }
  .conversation {
    position: relative;
  }
  .delete {
    position: absolute;
    top: 3px;
    right: 3px;
    opacity: 0;
  }
  .conversation:is(:hover, :focus-within) .delete {
    opacity: 1;
  }
  .conversation:is(:hover, :focus-within) .item {
    padding-right: 32px;
  }
  .dot {
    flex: none;
    width: 8px;
    height: 8px;
    border: 2px solid var(--accent);
    border-radius: 50%;
  }
  .asking {
    border: 0;
    background: var(--warn-edge);
  }
  .retrying {
    border-color: var(--warn-edge);
  }
  .failed {
    border: 0;
    border-radius: 1px;
    background: var(--bad);
  }
</style>
