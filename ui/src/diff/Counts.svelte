<script lang="ts">
  import type { FileChange } from '../backend';
  import { t } from '../strings';

  const { file }: { file: FileChange } = $props();
</script>

<span>
  {#if file.kind !== 'modified' || !file.lines}<span class="muted">{t.changes.kinds[file.kind]}</span>{/if}
  {#if file.lines?.added}<span class="good">+{file.lines.added}</span>{/if}
  {#if file.lines?.removed}<span class="bad">−{file.lines.removed}</span>{/if}
</span>

<style>
  span {
    flex: none;
    font-family: var(--sans);
    font-size: 12.5px;
    white-space: nowrap;
  }
</style>
