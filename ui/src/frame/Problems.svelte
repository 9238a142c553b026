<script lang="ts">
  import type { Problem } from '../backend';
  import { t } from '../strings';

  const { problems }: { problems: Problem[] } = $props();
</script>

<strong>{t.banners.problems}</strong>
{t.banners.problemsHint}
{#each problems as { file, line, message }, index (index)}
  <p><code>{file}{line === null ? '' : `:${line}`}</code> {message}</p>
{/each}
