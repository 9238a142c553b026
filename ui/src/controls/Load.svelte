<!-- @component Reads something, again whenever what `read` uses has changed, and shows the wait or the failure. -->
<script lang="ts" generics="Value">
  import type { Snippet } from 'svelte';
  import { messageOf } from '../backend';
  import { t } from '../strings';
  import Failure from './Failure.svelte';

  interface Props {
    read: () => Promise<Value>;
    /** Reads again when this changes. */
    revision?: unknown;
    children: Snippet<[Value, () => void]>;
  }
  const { read, revision, children }: Props = $props();

  let result = $state.raw<{ value: Value } | { error: string }>();
  let attempts = $state(0);
  const reload = () => void attempts++;

  $effect(() => {
    void [attempts, revision];
    let current = true;
    read().then(
      (value) => current && (result = { value }),
      (error) => current && (result = { error: messageOf(error) }),
    );
    return () => (current = false);
  });
</script>

{#if !result}
  <p class="empty" aria-busy="true">{t.loading}</p>
{:else if 'error' in result}
  <Failure message={result.error} retry={reload} />
{:else}
  {@render children(result.value, reload)}
{/if}
