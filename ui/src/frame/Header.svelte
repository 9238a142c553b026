<script lang="ts">
  import IconButton from '../controls/IconButton.svelte';
  import Menu from '../controls/Menu.svelte';
  import { actions, run } from '../desktop/actions';
  import { app } from '../state/app.svelte';
  import { view } from '../state/view.svelte';
  import { t } from '../strings';

  const conversation = $derived(view.page === 'conversation' ? app.transcript?.conversation : undefined);
  const items = (['rename', 'export', 'delete'] as const).map((id) => ({
    name: actions[id].name,
    choose: () => run(id),
  }));
</script>

<header class="row">
  <h1 class="clip grow">{view.page === 'conversation' ? conversation?.title || t.sidebar.new : t.pages[view.page]}</h1>
  {#if conversation}
    {#if conversation.meter.context_used}
      <button
        class="meter extra clip muted"
        title={t.context.open}
        onclick={() => (view.panel = { tab: 'context', call: view.panel?.call ?? null })}
      >
        {t.meter(conversation.meter)}
      </button>
    {/if}
    <div class="more"><Menu label={t.menus.conversation} {items} class="icon-button" /></div>
    {#if !view.panel}
      <IconButton
        icon="panel"
        label={t.panel.tabs.changes}
        onclick={() => (view.panel = { tab: 'changes', call: null })}
      />
    {/if}
    <span class="spoken" role="status">{t.activity[app.attention.statusOf(conversation)]}</span>
  {/if}
</header>

<style>
  header {
    flex: none;
    height: 45px;
    padding-inline: 20px 14px;
    border-bottom: 1px solid var(--line);
    font-size: 12.5px;
  }
  .meter {
    padding: 3px 6px;
    border-radius: 6px;
  }
  .meter:hover {
    background: var(--hover);
    color: var(--ink);
  }
  .more {
    flex: none;
  }
  h1 {
    min-width: 35%;
  }
</style>
