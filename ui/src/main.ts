import { mount } from 'svelte';
import './styles/theme.css';
import './styles/base.css';
import App from './App.svelte';
import { connect } from './desktop/connect';
import { app } from './state/app.svelte';
import { language } from './strings';

document.documentElement.lang = language;
void connect(app.start());

// Before `load` the styles may be missing. Drawn before its fonts, the page would be laid out twice,
// and WebKitGTK takes a tenth of a second to find stand-ins for them.
addEventListener('load', async () => {
  await Promise.allSettled([...document.fonts].map((font) => font.load()));
  mount(App, { target: document.body });
});
