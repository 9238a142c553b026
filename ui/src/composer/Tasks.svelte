<script lang="ts">
  import type { Task } from '../backend';
  import Icon from '../controls/Icon.svelte';
  import { scrollsByKey } from '../controls/scrolling';
  import { t } from '../strings';

  const { tasks }: { tasks: Task[] } = $props();

  const ICONS = { open: 'circle', active: 'play', done: 'check' } as const;
  const done = $derived(tasks.filter(({ status }) => status === 'done').length);
</script>

<details class="box tray">
  <summary class="clip">
    {t.tasks.progress(done, tasks.length)}
    <span class="active">{tasks.find(({ status }) => status === 'active')?.text}</span>
  </summary>
  <ul aria-label={t.tasks.label} {@attach scrollsByKey}>
    {#each tasks as { text, status }, index (index)}
      <li class={['row', status]}>
        <span role="img" aria-label={t.tasks.statuses[status]}><Icon name={ICONS[status]} size={12} /></span>{text}
      </li>
    {/each}
  </ul>
</details>

<style>
  ul {
    padding-block: 4px;
    border-top: 1px solid var(--line);
  }
  li {
    padding: 2px 12px;
    overflow-wrap: anywhere;
  }
  .active {
    color: var(--ink);
    font-weight: 500;
  }
  summary .active {
    margin-left: 6px;
  }
  .done {
    color: var(--muted);
  }
  .done span {
    color: var(--good);
  }
</style>
