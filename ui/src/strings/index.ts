// Every word that the window itself shows, in the person's language.

import { recall, remember } from '../state/remembered';
import { chinese } from './chinese';
import { english } from './english';

/** Each in its own script, so that it can be found from any other. */
export const LANGUAGES = { en: 'English', 'zh-CN': '简体中文' };

/** Empty while the system decides. */
export const chosenLanguage = recall('language') ?? '';
const systemLanguage = 'document' in globalThis ? navigator.language : 'en';
export const language = (chosenLanguage || systemLanguage).startsWith('zh') ? 'zh-CN' : 'en';
export const t = language === 'en' ? english : chinese;

/** The page loads again, which ends no work, so that no word has to be watched for changes. */
export function chooseLanguage(chosen: string): void {
  remember('language', chosen);
  location.reload();
}
