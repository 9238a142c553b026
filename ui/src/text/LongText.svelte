<!-- @component Plain text that may run to megabytes, laid out a part at a time. -->
<script lang="ts">
  import { scrollsByKey } from '../controls/scrolling';
  import { t } from '../strings';

  const { text }: { text: string } = $props();

  let shown = $state(30_000);
</script>

<pre {@attach scrollsByKey}>{text.slice(0, shown)}</pre>
{#if text.length > shown}
  <p><button class="link" onclick={() => (shown *= 2)}>{t.showMore(text.length - shown)}</button></p>
{/if}

<style>
  pre {
    max-height: 50vh;
    padding: 8px 10px;
    overflow-y: auto;
    border-radius: 8px;
    background: var(--hover);
    font-size: 12px;
  }
</style>
