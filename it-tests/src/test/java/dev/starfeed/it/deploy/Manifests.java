package dev.starfeed.it.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.MoreCollectors;
import dev.starfeed.it.rig.Project;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import io.fabric8.openshift.api.model.monitoring.v1.PrometheusRule;
import io.fabric8.openshift.api.model.monitoring.v1.ServiceMonitor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What kubectl renders from an overlay, read into the types of Kubernetes' API. */
record Manifests(List<HasMetadata> all) {
  private static final List<Class<? extends HasMetadata>> KINDS =
      List.of(
          ConfigMap.class,
          Service.class,
          Deployment.class,
          CronJob.class,
          PrometheusRule.class,
          ServiceMonitor.class);

  static Manifests render(Project project, String overlay) throws IOException {
    String text =
        Deploy.run(
            project, "kubectl", "kustomize", Deploy.path("kubernetes/" + overlay).toString());
    List<HasMetadata> all = new ArrayList<>();
    for (JsonNode document :
        Deploy.YAML.readerFor(JsonNode.class).<JsonNode>readValues(text).readAll()) {
      Class<? extends HasMetadata> kind =
          KINDS.stream()
              .filter(type -> HasMetadata.getKind(type).equals(document.path("kind").asText()))
              .filter(
                  type ->
                      HasMetadata.getApiVersion(type).equals(document.path("apiVersion").asText()))
              .collect(MoreCollectors.onlyElement());
      all.add(Deploy.YAML.treeToValue(document, kind));
    }
    return new Manifests(all);
  }

  <T> T only(Class<T> kind) {
    return of(kind).collect(MoreCollectors.onlyElement());
  }

  ConfigMap configMap(String name) {
    return of(ConfigMap.class)
        .filter(map -> map.getMetadata().getName().equals(name))
        .collect(MoreCollectors.onlyElement());
  }

  private <T> Stream<T> of(Class<T> kind) {
    return all.stream().filter(kind::isInstance).map(kind::cast);
  }
}
