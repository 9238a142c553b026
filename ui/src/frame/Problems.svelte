<script lang="ts">
  import type { Problem } from '../backend';
  import { app } from '../state/app.svelte';
  import { t } from '../strings';

  const { problems, title = t.banners.problems }: { problems: Problem[]; title?: string } = $props();
</script>

<strong>{title}</strong>
{t.banners.problemsHint}
{#each problems as { file, line, message }, index (index)}
  <p><code>{app.shortPath(file)}{line === null ? '' : `:${line}`}</code> {t.phrase(message)}</p>
{/each}
