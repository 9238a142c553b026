<!-- @component A field over the list of what matches it. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import Failure from '../controls/Failure.svelte';
  import { isSend } from '../controls/keys';
  import Options, { type Option } from '../controls/Options.svelte';
  import { Lookup } from '../state/lookup.svelte';
  import { view } from '../state/view.svelte';
  import { t } from '../strings';
  import Dialog from './Dialog.svelte';

  const { title, hint, find }: { title: string; hint: string; find: (text: string) => Promise<Option[]> } = $props();

  let text = $state('');
  let list = $state<ReturnType<typeof Options>>();
  let asked = Promise.resolve();
  const lookup = new Lookup((text) => find(text));

  function closeAndChoose({ choose }: Option) {
    view.dialog = null;
    // Once the dialog has given the focus back.
    setTimeout(choose);
  }

  const options = $derived(lookup.found.map((option) => ({ ...option, choose: () => closeAndChoose(option) })));

  $effect(() => {
    const wanted = text.trim();
    asked = Promise.all([asked, untrack(() => lookup.ask(wanted))]).then();
  });

  function onkeydown(event: KeyboardEvent) {
    if (isSend(event)) void asked.then(() => list?.selected()?.choose());
    else if (!list?.move(event)) return;
    event.preventDefault();
  }
</script>

<Dialog {title} high>
  <input
    role="combobox"
    aria-label={hint}
    aria-controls="picker"
    aria-expanded={options.length > 0}
    aria-activedescendant={list?.selectedId()}
    placeholder={hint}
    spellcheck="false"
    data-first
    bind:value={text}
    {onkeydown}
  />
  <div aria-busy={lookup.stale}>
    <Failure message={lookup.error} />
    <Options bind:this={list} id="picker" label={title} {options} />
    {#if !options.length && !lookup.error}<p class="empty">{lookup.stale ? t.loading : t.picker.nothing}</p>{/if}
  </div>
</Dialog>
