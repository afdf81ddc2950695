// Keeps a report of each build of a multibranch pipeline, and compares pull requests with their target branch's.
// The agent needs flamereport, and Jenkins the Copy Artifact plugin. Replace bench.js with your own.
pipeline {
    agent any
    options { copyArtifactPermission('*') }
    stages {
        stage('Record') {
            steps {
                sh '''
                    rm -rf profiles baseline
                    for run in 1 2 3; do node --cpu-prof --cpu-prof-dir="profiles/$run" bench.js; done
                    flamereport --repeats profiles/* -o report.html -o summary.md
                '''
            }
        }
        stage('Compare') {
            when { changeRequest() }
            steps {
                copyArtifacts projectName: env.CHANGE_TARGET, filter: 'report.html', target: 'baseline', optional: true
                // Without a usable baseline, exit status 2 leaves the plain report in place. Only a gate's 1 fails.
                sh '''
                    flamereport diff --base baseline/report.html --head profiles/* -o report.html -o summary.md \
                        --report-url "${BUILD_URL}artifact/report.html" || [ $? = 2 ]
                '''
            }
        }
    }
    post {
        always { archiveArtifacts artifacts: 'report.html, summary.md', allowEmptyArchive: true }
    }
}
