<!-- @component The first items of a list that may be long, and a way to see more. -->
<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import { t } from '../strings';

  const { items, key, children }: { items: Item[]; key?: (item: Item) => string; children: Snippet<[Item]> } = $props();

  const AT_ONCE = 60;
  let shown = $state(AT_ONCE);
</script>

{#each items.slice(0, shown) as item, index (key?.(item) ?? index)}{@render children(item)}{/each}
{#if items.length > shown}
  <p class="more"><button class="link" onclick={() => (shown *= 2)}>{t.showMore(items.length - shown)}</button></p>
{/if}
