export const configMap = (data: string) =>
  `{ apiVersion: v1, kind: ConfigMap, metadata: { name: settings }, data: ${data} }`;
export const chartWith = (template: string) => ({
  'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'templates/settings.yaml': `---\n${template}\n`,
});
