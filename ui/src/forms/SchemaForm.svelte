<!-- @component A form made from a JSON Schema. Its children are its buttons. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { JsonValue } from '../backend';
  import Failure from '../controls/Failure.svelte';
  import { Task } from '../state/task.svelte';
  import { t } from '../strings';
  import { fieldsOf, valueOf } from './schema';

  interface Props {
    schema: JsonValue;
    /** A text may have several lines, or be empty, as in a tool's input. */
    multiline?: boolean;
    submit: (value: JsonValue) => Promise<unknown>;
    children: Snippet;
  }
  const { schema, multiline = false, submit, children }: Props = $props();

  const INPUT_TYPES: Record<string, string> = { email: 'email', uri: 'url' };
  const id = $props.id();
  const fields = $derived(fieldsOf(schema));
  const sending = new Task();

  // Controls are named by number: a field called `action` or `submit` would hide that part of the form element.
  function onsubmit(event: SubmitEvent & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    const entered = (name: string) =>
      data.getAll(`field-${fields.findIndex((field) => field.name === name)}`).map(String);
    void sending.run(() => submit(valueOf(fields, entered)));
  }
</script>

<form class="stack" spellcheck="false" {onsubmit}>
  {#each fields as { title, description, required, kind, options, format, least, most, initial }, index (index)}
    {const name = $derived(`field-${index}`)}
    {const control = $derived({ name, id: id + name, required, 'aria-describedby': `${id}${name}-hint` })}
    <div class="field">
      <label for={control.id}>
        {title}{#if required}&nbsp;<small>{t.form.required}</small>{/if}
      </label>
      {#if kind === 'several'}
        <div class="row wrap" role="group" aria-label={title}>
          {#each options as { value, label }, at (at)}
            <label class="option row">
              <input type="checkbox" {name} {value} defaultChecked={initial.includes(value)} />{label}
            </label>
          {/each}
        </div>
      {:else if kind === 'one'}
        <select {...control}>
          <option value="">{t.form.unset}</option>
          {#each options as { value, label }, at (at)}<option {value} selected={initial.includes(value)}>
              {label}
            </option>{/each}
        </select>
      {:else if kind === 'json'}
        <textarea {...control} class="mono" rows="2" placeholder={t.form.json} defaultValue={initial[0] ?? ''}
        ></textarea>
      {:else if kind !== 'text'}
        <input
          {...control}
          type="number"
          step={kind === 'integer' ? 1 : 'any'}
          min={least}
          max={most}
          defaultValue={initial[0] ?? ''}
        />
      {:else if multiline}
        <textarea {...control} class="mono" rows="1" required={false} defaultValue={initial[0] ?? ''}></textarea>
      {:else}
        <input
          {...control}
          type={INPUT_TYPES[format] ?? 'text'}
          placeholder={t.form.formats[format]}
          minlength={least}
          maxlength={most}
          defaultValue={initial[0] ?? ''}
        />
      {/if}
      {#if description}<small id={control['aria-describedby']}>{description}</small>{/if}
    </div>
  {/each}
  <Failure message={sending.error} />
  <fieldset class="row" disabled={sending.running}>{@render children()}</fieldset>
</form>

<style>
  form {
    overflow-wrap: anywhere;
  }
  label small,
  .option {
    font-weight: 400;
  }
  .wrap {
    gap: 4px 16px;
  }
  textarea {
    resize: vertical;
  }
</style>
