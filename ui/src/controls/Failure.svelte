<script lang="ts">
  import { t } from '../strings';

  const { message, retry }: { message: string | null; retry?: () => void } = $props();
</script>

{#if message}
  <div class="note bad row" role="alert">
    <span class="grow">{t.phrase(message)}</span>
    {#if retry}<button type="button" class="button" onclick={retry}>{t.tryAgain}</button>{/if}
  </div>
{/if}

<style>
  span {
    white-space: pre-wrap;
  }
  button {
    color: var(--ink);
  }
</style>
